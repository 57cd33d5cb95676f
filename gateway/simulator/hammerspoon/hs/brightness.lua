-- The level is a 32-bit fraction that get() rounds down. It is nil for a display without the control.
local sim = ...

local brightness = {}

function brightness.get()
  local level = sim.read("machine").brightness
  return level and math.floor(string.unpack("f", string.pack("f", level / 100)) * 100)
end

function brightness.set(level)
  assert(math.tointeger(level), "number has no integer representation")
  local machine = sim.edit("machine")
  if machine.brightness and not machine.stuck then machine.brightness = math.max(0, math.min(100, level)) end
  return machine.brightness ~= nil
end

return brightness
