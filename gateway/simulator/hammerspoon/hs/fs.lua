-- Sees only the simulated Mac's files.
local sim = ...

local fs = { pathToAbsolute = sim.host.resolve }

function fs.attributes(path, name)
  if name ~= "uid" and name ~= "size" and name ~= "mode" then sim.unmodelled("The attribute " .. tostring(name)) end
  return sim.host.attribute(path, name)
end

return fs
