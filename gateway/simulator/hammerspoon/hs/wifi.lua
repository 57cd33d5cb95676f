-- Without the Location permission, every network's name is nil.
local sim = ...

local wifi = {}

function wifi.interfaceDetails()
  local radio = sim.read("machine").wifi
  local joined = radio and radio.power and radio.networks[1] or {}
  return radio and {
    interface = "en0", power = radio.power, ssid = radio.location and joined.ssid or nil, rssi = joined.rssi or 0,
  }
end

function wifi.setPower(power)
  if sim.read("machine").stuck then return false, "The operation could not be completed." end
  sim.edit("machine").wifi.power = power
  return true
end

-- A scan that nothing refers to never calls back.
function wifi.backgroundScan(callback)
  return hs.timer.doAfter(0.01, function()
    local machine, found = sim.read("machine"), {}
    for index, each in ipairs(machine.wifi.networks) do
      found[index] = { ssid = machine.wifi.location and each.ssid or nil, rssi = each.rssi }
    end
    callback(machine.stuck and "Resource busy" or found)
  end)
end

return wifi
