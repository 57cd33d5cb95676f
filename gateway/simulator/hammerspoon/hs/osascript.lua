local sim = ...

local osascript = {}

function osascript.applescript(source)
  local asked = source:match("^with timeout of %d seconds\n(.*)\nend timeout$")
  if asked ~= 'tell application "System Events" to count processes' then sim.unmodelled("This AppleScript") end
  if not sim.read("desktop").permissions.automation then return false, nil, { OSAScriptErrorNumberKey = -1743 } end
  local count = #hs.application.runningApplications()
  return true, count, tostring(count)
end

return osascript
