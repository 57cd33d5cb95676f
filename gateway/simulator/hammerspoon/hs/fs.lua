-- Sees only the simulated Mac's files.
local sim = ...

local fs = { pathToAbsolute = sim.host.resolve }

-- Tags are kept by the item's path from `~`.
local function tagged(path)
  return assert(sim.host.resolve(path), "The file doesn't exist."):sub(#sim.home + 2)
end

function fs.tagsGet(path)
  local tags = sim.read("tags")[tagged(path)]
  return tags and table.move(tags, 1, #tags, 1, {})
end

function fs.tagsAdd(path, added)
  local tags = fs.tagsGet(path) or {}
  sim.edit("tags")[tagged(path)] = table.move(added, 1, #added, #tags + 1, tags)
  return true
end

function fs.attributes(path, name)
  if name ~= "uid" and name ~= "size" and name ~= "mode" then sim.unmodelled("The attribute " .. tostring(name)) end
  return sim.host.attribute(path, name)
end

return fs
