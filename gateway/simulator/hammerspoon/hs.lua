-- The members of `hs` itself.
local sim = ...

local core = {
  configdir = sim.home .. "/.hammerspoon",
  docstrings_json_file = sim.home .. "/Library/Simulator/api_reference.json",
  processInfo = { version = "1.1.0", processID = sim.host.pid() },
}

function core.accessibilityState()
  return sim.read("desktop").permissions.accessibility
end

function core.reload()
  sim.reloading = true
end

function core.loadSpoon(name)
  if name ~= "MacGateway" then sim.unmodelled("The Spoon " .. tostring(name)) end
  local loaded = _G.spoon
  if not loaded[name] then
    loaded[name] = assert(loadfile(sim.spoonPath .. "init.lua"))()
    loaded[name].spoonPath = sim.spoonPath
  end
  return loaded[name]
end

return core
