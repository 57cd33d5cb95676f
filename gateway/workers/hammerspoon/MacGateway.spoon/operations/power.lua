local import = ...
local fail = import("fail")

local power = {}

local NOT_PERMITTED = -1743
-- AppleScript would otherwise wait for two minutes, and all Lua with it.
local QUESTION = 'with timeout of 3 seconds\ntell application "System Events" to count processes\nend timeout'

-- hs.caffeinate asks System Events and discards a refusal, so a harmless question is put first.
local function afterAnswering(request, action)
  request:blocks()
  local ok, _, problem = hs.osascript.applescript(QUESTION)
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

function power.sleep(_, request) request:afterwards(1, hs.caffeinate.systemSleep) end

local function locked() return (hs.caffeinate.sessionProperties() or {}).CGSSessionScreenIsLocked == true end

function power.lock(_, request)
  hs.caffeinate.lockScreen()
  return request:settle(3, locked, function(settled)
    if not settled then fail("failed", "The screen did not lock.", "Tell the owner.") end
    return { locked = true }
  end)
end

-- Hammerspoon has one hold for all its Lua. `ours` exists only while it was the gateway that took it.
local HOLD, ours = "displayIdle", nil

local function disown()
  if ours and ours.timer then ours.timer:stop() end
  ours = nil
end

function power.awake()
  if not hs.caffeinate.get(HOLD) then
    disown()
    return { awake = false }
  end
  return { awake = true, held_by = ours and "gateway" or "owner", ends = ours and ours.ends }
end

local function releasing(hold)
  return function()
    if ours ~= hold then return end
    disown()
    hs.caffeinate.set(HOLD, false)
  end
end

function power.hold(data)
  if power.awake().held_by == "owner" then return power.awake() end
  disown()
  hs.caffeinate.set(HOLD, true)
  if not hs.caffeinate.get(HOLD) then fail("failed", "macOS did not grant the hold.", "Try again.") end
  ours = {}
  if data.seconds then
    ours.ends = hs.timer.secondsSinceEpoch() + data.seconds
    ours.timer = hs.timer.doAfter(data.seconds, releasing(ours))
  end
  return power.awake()
end

function power.release(_, request)
  if power.awake().held_by == "owner" then
    fail("conflict", "The owner's own configuration holds the display awake.", "Only the owner can end that.")
  end
  if ours then request:afterwards(0, releasing(ours)) end
  return { awake = false }
end

return power
