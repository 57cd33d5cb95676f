-- The volumes are Finder's disks, without the system's own empty mounts.
local sim = ...

local volume = {}

function volume.allVolumes()
  local all = {}
  for _, element in ipairs(sim.read("finder").root.elements) do
    local disk = element.properties
    if element.class == "disk" and disk.capacity > 0 then
      all[disk.startup and "/" or "/Volumes/" .. disk.name] = {
        NSURLVolumeNameKey = disk.name,
        NSURLVolumeIsEjectableKey = disk.ejectable,
        NSURLVolumeTotalCapacityKey = disk.capacity,
        NSURLVolumeAvailableCapacityKey = disk["free space"],
      }
    end
  end
  return all
end

return volume
