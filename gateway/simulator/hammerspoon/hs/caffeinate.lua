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

return caffeinate
