local import = ...
local fail = import("fail")

local audio = {}

-- Some devices have only sixteen levels.
local STEP = 100 / 16

local function defaultDevice(direction)
  local device
  if direction == "input" then
    device = hs.audiodevice.defaultInputDevice()
  else
    device = hs.audiodevice.defaultOutputDevice()
  end
  return device or fail("not_found", "The Mac has no " .. direction .. " device.", "One must be connected first.")
end

-- volume() and muted() would answer for the output of a headset that was asked about its input.
local function read(device, direction)
  if direction == "input" then return device:inputVolume(), device:inputMuted() end
  return device:outputVolume(), device:outputMuted()
end

local function describe(device, direction)
  local volume, muted = read(device, direction)
  return { device = device:name(), uid = device:uid(), volume = volume and math.floor(volume + 0.5), muted = muted }
end

function audio.get(data)
  return describe(defaultDevice(data.direction), data.direction)
end

function audio.both()
  local output, input = hs.audiodevice.defaultOutputDevice(), hs.audiodevice.defaultInputDevice()
  return {
    output = output and describe(output, "output") or false,
    input = input and describe(input, "input") or false,
  }
end

local function allDevices(direction)
  return direction == "input" and hs.audiodevice.allInputDevices() or hs.audiodevice.allOutputDevices()
end

function audio.devices()
  local found = { output = {}, input = {} }
  local defaults = audio.both()
  for direction, list in pairs(found) do
    for index, device in ipairs(allDevices(direction)) do
      list[index] = describe(device, direction)
      list[index].default = defaults[direction] and defaults[direction].uid == device:uid()
    end
  end
  return found
end

function audio.choose(data, request)
  local direction, chosen = data.direction, nil
  for _, device in ipairs(allDevices(direction)) do
    if device:uid() == data.uid then chosen = device end
  end
  if not chosen then fail("not_found", "The device was disconnected meanwhile.", "List the devices again.") end
  if direction == "input" then chosen:setDefaultInputDevice() else chosen:setDefaultOutputDevice() end
  return request:settle(1, function() return (audio.both()[direction] or {}).uid == data.uid end, function(settled)
    if not settled then fail("failed", "macOS did not switch to the device.", "Try another.") end
    return describe(chosen, direction)
  end)
end

-- Takes `volume` or `step`, and `muted`. `uid` and `onlyLower` hold it to what the gateway decided on.
function audio.set(data, request)
  local direction, muted = data.direction, data.muted
  local device = defaultDevice(direction)
  local before, wasMuted = read(device, direction)
  if ((data.volume or data.step) and not before) or (muted ~= nil and wasMuted == nil) then
    fail("unsupported", "macOS offers no such control for this device.", "Use the device's own controls.")
  end
  local volume = data.step and math.max(0, math.min(100, before + data.step)) or data.volume
  if (data.uid and data.uid ~= device:uid()) or (data.onlyLower and volume and volume > math.floor(before + 0.5)) then
    fail("conflict", "The device or its level changed meanwhile, so nothing was done.", "Try again.")
  end

  local was = describe(device, direction)
  if direction == "input" then
    if volume then device:setInputVolume(volume) end
    if muted ~= nil then device:setInputMuted(muted) end
  else
    if volume then device:setOutputVolume(volume) end
    if muted ~= nil then device:setOutputMuted(muted) end
  end

  local function took()
    local now, isMuted = read(device, direction)
    if muted ~= nil and isMuted ~= muted then return false end
    return not volume or (now ~= nil and math.abs(now - volume) <= (now == before and STEP / 2 or STEP))
  end
  return request:settle(0.5, took, function(settled)
    if not settled then fail("failed", "The device did not take the change.", "Read its state, then try again.") end
    return { was = was, now = describe(device, direction) }
  end)
end

return audio
