local sim = ...

local settings = {}

function settings.get(key) return sim.read("machine").preferences[key] end

function settings.set(key, value)
  if type(value) ~= "string" then sim.unmodelled("A preference that is not text") end
  sim.edit("machine").preferences[key] = value
end

return settings
