-- Windows are listed front to back. A record may have `min_size` and `grid` ({ w, h }), `lag` in seconds,
-- a `space`, `panel` (it is not a standard window), `unsaved` (it stays when closed), `fixed` (nothing changes it)
-- and `freezes` (closing it hangs its app).
local sim = ...

local Window = sim.class("hs.window")
local window = { animationDuration = 0.2 }

local SETTLING = 0.4
local goals = {}

local function record(self) return sim.find(sim.read("desktop").windows, "id", self.key) or {} end

function Window:id() return self.key end

function Window:title() return record(self).title or "" end

function Window:isMinimized() return record(self).minimized == true end

function Window:isFullScreen() return record(self).full_screen == true end

function Window:isStandard() return not record(self).panel end

function Window:isVisible()
  local app = self:application()
  return app ~= nil and not app:isHidden() and not self:isMinimized()
end

local function set(self, field, value)
  local target = sim.find(sim.edit("desktop").windows, "id", self.key)
  if target and not target.fixed then target[field] = value end
  return self
end

function Window:minimize() return self:isFullScreen() and self or set(self, "minimized", true) end

function Window:unminimize() return set(self, "minimized", false) end

function Window:setFullScreen(on)
  sim.after(0.1, function() set(self, "full_screen", on) end)
  return self
end

local function takeOut(self)
  local windows = sim.edit("desktop").windows
  for index, each in ipairs(windows) do
    if each.id == self.key then return table.remove(windows, index) end
  end
end

-- True means only that the close button was pressed.
function Window:close()
  if record(self).freezes then
    local pid = record(self).pid
    local app = sim.find(sim.edit("desktop").apps, "pid", pid)
    app.hangs, app.beachball = true, true
  elseif not record(self).unsaved then
    takeOut(self)
  end
  return true
end

function Window:focus()
  local app = self:application()
  if app and app:activate() then
    local desktop, raised = sim.edit("desktop"), takeOut(self)
    table.insert(desktop.windows, 1, raised)
    if raised.space then hs.spaces.gotoSpace(raised.space) end
  end
  return self
end

function Window:snapshot()
  if not self:isVisible() or not sim.read("desktop").permissions.screen_recording then return nil end
  return sim.new("image", { area = record(self).frame, scale = self:screen():currentMode().scale, only = self.key })
end

function Window:application()
  local pid = record(self).pid
  return pid and sim.new("application", { key = pid })
end

-- During an animation this gives the goal, whether or not the app will accept it.
function Window:frame()
  return hs.geometry.copy(goals[self.key] or record(self).frame or { x = 0, y = 0, w = 0, h = 0 })
end

function Window:screen()
  local frame, best, most = self:frame(), nil, -1
  for _, screen in ipairs(hs.screen.allScreens()) do
    local full = screen:fullFrame()
    local across = math.min(frame.x + frame.w, full.x + full.w) - math.max(frame.x, full.x)
    local down = math.min(frame.y + frame.h, full.y + full.h) - math.max(frame.y, full.y)
    local area = math.max(0, across) * math.max(0, down)
    if area > most then best, most = screen, area end
  end
  return best
end

local function apply(id, goal)
  local target = sim.find(sim.edit("desktop").windows, "id", id)
  if not target or target.fixed or target.full_screen then return end
  local least, grid = target.min_size or { w = 1, h = 1 }, target.grid or { w = 1, h = 1 }
  local w, h = math.max(goal.w - goal.w % grid.w, least.w), math.max(goal.h - goal.h % grid.h, least.h)
  target.frame = { x = goal.x, y = goal.y, w = w, h = h }
end

function Window:setFrame(frame, duration)
  local id, lag = self.key, record(self).lag
  local goal = { x = math.floor(frame.x), y = math.floor(frame.y), w = math.floor(frame.w), h = math.floor(frame.h) }
  goals[id] = nil
  if (duration or window.animationDuration) > 0 then
    goals[id] = goal
    sim.after(SETTLING, function()
      if goals[id] ~= goal then return end
      goals[id] = nil
      apply(id, goal)
    end)
  elseif lag then
    sim.after(lag, function() apply(id, goal) end)
  else
    apply(id, goal)
  end
  return self
end

function window.timeout(seconds)
  sim.accessibilityTimeout = seconds
  return true
end

function window.allWindows()
  local all = {}
  for _, app in ipairs(hs.application.runningApplications()) do
    for _, each in ipairs(app:allWindows()) do all[#all + 1] = each end
  end
  return all
end

function window.focusedWindow()
  local app = hs.application.frontmostApplication()
  return app and app:focusedWindow()
end

-- Unless `exact`, the hint is a Lua pattern.
function window.find(hint, exact)
  local found = {}
  for _, each in ipairs(window.allWindows()) do
    local title = each:title()
    if each:id() == hint or title == hint or type(hint) == "string" and not exact and title:lower():find(hint:lower())
    then
      found[#found + 1] = each
    end
  end
  return table.unpack(found)
end

function window.get(hint) return (window.find(hint, true)) end

return window
