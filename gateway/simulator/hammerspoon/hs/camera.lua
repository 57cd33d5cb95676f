local sim = ...

local Camera, new = sim.class("hs.camera")

function Camera:name() return self.key end

function Camera:isInUse() return sim.find(sim.read("machine").cameras, "name", self.key).in_use end

local camera = {}

function camera.allCameras()
  local all = {}
  for index, each in ipairs(sim.read("machine").cameras) do all[index] = new({ key = each.name }) end
  return all
end

return camera
