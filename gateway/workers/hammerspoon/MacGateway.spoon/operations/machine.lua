local machine = {}

function machine.battery()
  local percent, minutes = hs.battery.percentage(), hs.battery.timeRemaining()
  return {
    source = hs.battery.powerSource(),
    has_battery = percent ~= nil,
    percent = percent and math.floor(percent + 0.5),
    charging = hs.battery.isCharging(),
    cycles = hs.battery.cycles(),
    -- Negative while macOS is estimating, and on mains power.
    minutes_left = minutes >= 0 and math.floor(minutes) or nil,
  }
end

function machine.memory()
  return hs.host.vmStat()
end

function machine.host()
  local version = hs.host.operatingSystemVersion()
  return {
    name = hs.host.localizedName(),
    macos = ("%d.%d.%d"):format(version.major, version.minor, version.patch),
    -- The words around the build number are translated.
    build = hs.host.operatingSystemVersionString():match("%d+%u%d+%l?"),
  }
end

function machine.status()
  return {
    host = machine.host(),
    battery = machine.battery(),
    brightness = hs.brightness.get(),
    screens = #hs.screen.allScreens(),
    locked = (hs.caffeinate.sessionProperties() or {}).CGSSessionScreenIsLocked == true,
    idle_seconds = hs.host.idleTime(),
    thermal_state = hs.host.thermalState(),
  }
end

function machine.displays()
  local found = {}
  for index, screen in ipairs(hs.screen.allScreens()) do
    local frame, mode = screen:fullFrame(), screen:currentMode()
    found[index] = {
      name = screen:name(), x = frame.x, y = frame.y, width = frame.w, height = frame.h,
      pixel_width = mode.w * mode.scale, pixel_height = mode.h * mode.scale,
    }
  end
  return found
end

-- hs.usb gives nil when macOS could not be asked.
function machine.usb()
  local found = {}
  for index, each in ipairs(assert(hs.usb.attachedDevices(), "hs.usb gave no list")) do
    found[index] = {
      name = each.productName, vendor = each.vendorName, vendor_id = each.vendorID, product_id = each.productID,
    }
  end
  return found
end

function machine.peripherals(_, request)
  local cameras, volumes = {}, {}
  for index, camera in ipairs(hs.camera.allCameras()) do
    cameras[index] = { name = camera:name(), in_use = camera:isInUse() }
  end
  -- A server that has gone away keeps this waiting.
  request:blocks()
  for path, volume in pairs(hs.fs.volume.allVolumes()) do
    volumes[#volumes + 1] = {
      path = path, name = volume.NSURLVolumeNameKey, ejectable = volume.NSURLVolumeIsEjectableKey,
      total_bytes = volume.NSURLVolumeTotalCapacityKey, free_bytes = volume.NSURLVolumeAvailableCapacityKey,
    }
  end
  table.sort(volumes, function(a, b) return a.path < b.path end)
  return { usb = machine.usb(), cameras = cameras, volumes = volumes }
end

return machine
