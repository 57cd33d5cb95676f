-- A URL is added to the document `opened`, as with open(1).
local sim = ...

local urlevent = {}

function urlevent.openURL(url)
  if not url:find("://", 1, true) then return false end
  table.insert(sim.edit("opened"), { app = sim.json.null, flags = {}, urls = { url }, paths = {} })
  return true
end

return urlevent
