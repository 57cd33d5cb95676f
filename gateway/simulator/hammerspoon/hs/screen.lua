local sim = ...

local Screen, new = sim.class("hs.screen")

local function record(self) return sim.find(sim.read("desktop").screens, "id", self.key) end

function Screen:id() return self.key end

function Screen:desktopImageURL(url)
  if not url then return record(self).wallpaper end
  sim.find(sim.edit("desktop").screens, "id", self.key).wallpaper = url
  return self
end

function Screen:name() return record(self).name end

function Screen:frame() return hs.geometry.copy(record(self).frame) end

function Screen:fullFrame() return hs.geometry.copy(record(self).full_frame) end

local screen = {}

function screen.allScreens()
  local all = {}
  for index, each in ipairs(sim.read("desktop").screens) do all[index] = new({ key = each.id }) end
  return all
end

function screen.primaryScreen() return screen.allScreens()[1] end

function screen.mainScreen()
  local focused = hs.window.focusedWindow()
  return focused and focused:screen() or screen.primaryScreen()
end

return screen
