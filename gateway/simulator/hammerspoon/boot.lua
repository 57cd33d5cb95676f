-- Closes the Lua state off from the host, and builds `hs` from the files in hs/.
local services, here, spoonPath, home = ...

-- No Python object may reach other Lua code, not even as an error.
local host = {}
local pcall, error, tostring = pcall, error, tostring
for name, service in pairs(services) do
  host[name] = function(...)
    local ok, result = pcall(service, ...)
    if not ok then error(tostring(result), 0) end
    return result
  end
end

local function unmodelled(name)
  error(name .. " is not modelled by the simulator", 3)
end

local function only(name, library, kept)
  local copy = {}
  for key in kept:gmatch("%S+") do copy[key] = library[key] end
  _G[name] = setmetatable(copy, { __index = function(_, key) unmodelled(name .. "." .. key) end })
end
only("os", os, "clock date difftime time")
only("debug", debug, "sethook traceback")
only("io", io, "")
only("package", package, "")
for _, name in ipairs({ "python", "require", "dofile", "warn" }) do _G[name] = nil end

-- Crafted bytecode can break out of Lua, so only text is loaded.
local loadAny = load
function load(chunk, name, _, ...) return loadAny(chunk, name, "t", ...) end

function loadfile(path)
  local text = host.read(path)
  if not text then return nil, "cannot open " .. path end
  return load(text, "@" .. path)
end

local sim = assert(loadfile(here .. "/sim.lua"))(host, assert(loadfile(spoonPath .. "/json.lua"))())
sim.home, sim.spoonPath, sim.unmodelled = home, spoonPath .. "/", unmodelled

-- A name that a module lacks is looked for as a file: hs.battery in hs/battery.lua, and
-- hs.battery.watcher in hs/battery.watcher.lua. A module needs no file if one of its members has one.
local function module(name, members)
  if type(members) ~= "table" or getmetatable(members) then return members end
  return setmetatable(members, {
    __index = function(_, key)
      local full = name .. "." .. tostring(key)
      local path = here .. "/hs/" .. full:sub(4) .. ".lua"
      if not host.models(full:sub(4)) then unmodelled(full) end
      members[key] = module(full, host.resolve(path) and assert(loadfile(path))(sim) or {})
      return members[key]
    end,
  })
end

function print(...)
  local words = table.pack(...)
  for index = 1, words.n do words[index] = tostring(words[index]) end
  sim.log(table.concat(words, "\t"))
end

spoon = {}
hs = module("hs", assert(loadfile(here .. "/hs.lua"))(sim))

function sim.start()
  sim.log("-- Loading ~/.hammerspoon/init.lua")
  if sim.call(function() assert(loadfile(hs.configdir .. "/init.lua"))() end) then sim.log("-- Done.") end
end

return sim
