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

function Screen:currentMode()
  local full = record(self).full_frame
  return { w = full.w, h = full.h, scale = record(self).scale or 1 }
end

-- `rect` counts from this screen's corner. Without the permission it gives bare wallpaper.
function Screen:snapshot(rect)
  local desktop, full = sim.read("desktop"), record(self).full_frame
  rect = rect or { x = 0, y = 0, w = full.w, h = full.h }
  if desktop.session.locked or rect.x < 0 or rect.y < 0 or rect.x >= full.w or rect.y >= full.h then return nil end
  if desktop.capture_seconds then
    sim.edit("desktop").capturing = true
    sim.block(desktop.capture_seconds)
  end
  local area = { x = full.x + rect.x, y = full.y + rect.y, w = rect.w, h = rect.h }
  local only = not desktop.permissions.screen_recording and 0
  return sim.new("image", { area = area, scale = self:currentMode().scale, only = only })
end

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
