-- The simulated Mac notes each request to end the session, and stays up. A refused one fails silently.
local sim = ...

local function request(name)
  return function()
    if sim.read("desktop").permissions.automation then table.insert(sim.edit("desktop").session.requests, name) end
  end
end

local caffeinate = {
  shutdownSystem = request("shutdown"),
  restartSystem = request("restart"),
  logOut = request("logout"),
}

function caffeinate.sessionProperties()
  return { CGSSessionScreenIsLocked = sim.read("desktop").session.locked or nil }
end

function caffeinate.systemSleep() table.insert(sim.edit("desktop").session.requests, "sleep") end

function caffeinate.lockScreen()
  if sim.read("machine").stuck then return end
  sim.after(0.02, function() sim.edit("desktop").session.locked = true end)
end

-- One flag serves all callers, whoever set it.
function caffeinate.get(kind)
  if kind ~= "displayIdle" then sim.unmodelled("The hold " .. tostring(kind)) end
  return sim.read("machine").display_held
end

function caffeinate.set(kind, held)
  caffeinate.get(kind)
  sim.edit("machine").display_held = held == true
end

return caffeinate
