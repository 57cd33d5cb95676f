local import = ...
local fail = import("fail")

local power = {}

local NOT_PERMITTED = -1743

-- hs.caffeinate asks System Events and discards a refusal, so a harmless question is put first.
local function afterAnswering(request, action)
  request:blocks()
  local ok, _, problem = hs.osascript.applescript('tell application "System Events" to count processes')
  if not ok and type(problem) == "table" and problem.OSAScriptErrorNumberKey == NOT_PERMITTED then
    fail("permission_needed", "Hammerspoon may not control System Events.",
      "Ask the owner to allow it in System Settings > Privacy & Security > Automation.")
  elseif not ok then
    fail("failed", "System Events did not answer, so nothing was done.", "Try again.")
  end
  request:afterwards(1, action)
end

function power.shutdown(_, request) afterAnswering(request, hs.caffeinate.shutdownSystem) end

function power.restart(_, request) afterAnswering(request, hs.caffeinate.restartSystem) end

function power.logout(_, request) afterAnswering(request, hs.caffeinate.logOut) end

return power
