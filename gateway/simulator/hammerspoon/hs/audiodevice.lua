-- A device has an `output`, an `input` or both. One without `volume` or `muted` lacks that control,
-- and one that is `stuck` reports success and changes nothing.
local sim = ...

local Device, new = sim.class("hs.audiodevice")

local function record(self, open) return sim.find(open("desktop").audio.devices, "uid", self.key) or {} end

local function get(self, direction, control)
  return (record(self, sim.read)[direction] or {})[control]
end

local function set(self, direction, control, value)
  if get(self, direction, control) == nil then return false end
  local device = record(self, sim.edit)
  if not device.stuck then device[direction][control] = value end
  return true
end

-- Core Audio keeps a level as a 32-bit fraction, so 30 reads back as 30.000001.
local function level(self, direction)
  local volume = get(self, direction, "volume")
  return volume and string.unpack("f", string.pack("f", volume / 100)) * 100
end

local function setLevel(self, direction, volume)
  return set(self, direction, "volume", math.max(0, math.min(100, volume)))
end

local function setMuted(self, direction, muted)
  assert(type(muted) == "boolean", "muting takes a boolean")
  return set(self, direction, "muted", muted)
end

function Device:uid() return self.key end

function Device:name() return record(self, sim.read).name end

function Device:outputVolume() return level(self, "output") end

function Device:inputVolume() return level(self, "input") end

function Device:outputMuted() return get(self, "output", "muted") end

function Device:inputMuted() return get(self, "input", "muted") end

function Device:setOutputVolume(volume) return setLevel(self, "output", volume) end

function Device:setInputVolume(volume) return setLevel(self, "input", volume) end

function Device:setOutputMuted(muted) return setMuted(self, "output", muted) end

function Device:setInputMuted(muted) return setMuted(self, "input", muted) end

local function default(direction)
  local uid = sim.read("desktop").audio[direction]
  return uid and new({ key = uid })
end

local function choose(self, direction)
  if not record(self, sim.read)[direction] then return false end
  if not record(self, sim.read).stuck then sim.edit("desktop").audio[direction] = self.key end
  return true
end

function Device:setDefaultOutputDevice() return choose(self, "output") end

function Device:setDefaultInputDevice() return choose(self, "input") end

local function all(direction)
  local found = {}
  for _, device in ipairs(sim.read("desktop").audio.devices) do
    if device[direction] then found[#found + 1] = new({ key = device.uid }) end
  end
  return found
end

local audiodevice = {}

function audiodevice.allOutputDevices() return all("output") end

function audiodevice.allInputDevices() return all("input") end

function audiodevice.defaultOutputDevice() return default("output") end

function audiodevice.defaultInputDevice() return default("input") end

return audiodevice
