-- Each one shown is added to `alerts` in the document `notices`.
local sim = ...

local alert = {}

-- As in Hammerspoon, the style and the duration are told apart by their types.
function alert.show(message, ...)
  local shown = { text = tostring(message), seconds = 2 }
  for _, option in ipairs({ ... }) do shown[type(option) == "number" and "seconds" or "style"] = option end
  local alerts = sim.edit("notices").alerts
  table.insert(alerts, shown)
  return "alert-" .. #alerts
end

return alert
