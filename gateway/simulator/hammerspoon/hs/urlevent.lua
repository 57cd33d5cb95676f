-- A URL is added to the document `opened`, as with open(1).
local sim = ...

local urlevent = {}

function urlevent.openURL(url)
  if not url:find("://", 1, true) then return false end
  table.insert(sim.edit("opened"), { app = sim.json.null, flags = {}, urls = { url }, paths = {} })
  return true
end

function urlevent.getAllHandlersForScheme(scheme)
  return { table.unpack(sim.read("machine").handlers[scheme] or {}) }
end

-- Launch Services gives the default's bundle id in lower case.
function urlevent.getDefaultHandler(scheme)
  local default = sim.read("machine").default_handlers[scheme]
  return default and default:lower()
end

-- macOS asks at the screen before it changes the browser. On a `stuck` Mac nobody answers.
function urlevent.setDefaultHandler(scheme, bundle)
  if scheme ~= "http" then sim.unmodelled("Setting the handler of " .. scheme) end
  local machine = sim.edit("machine")
  if not machine.stuck then machine.default_handlers.http, machine.default_handlers.https = bundle, bundle end
end

function urlevent.openURLWithBundle(url, bundle)
  if sim.read("machine").stuck then return false end
  table.insert(sim.edit("opened"), { app = bundle, flags = {}, urls = { url }, paths = {} })
  return true
end

return urlevent
