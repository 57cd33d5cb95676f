-- An app is running while its record has a `pid`. One that `hangs` answers no accessibility question, and with
-- `beachball` the window server has noticed.
-- One that is `stubborn` ignores all but a forced quit. `kind` is 0 for the menu bar, and -1 for the background.
local sim = ...

local Application, new = sim.class("hs.application")

local function record(self) return sim.find(sim.read("desktop").apps, "pid", self.key) or {} end

function Application:pid() return self.key end

function Application:name() return record(self).name end

function Application:bundleID() return record(self).bundle_id end

function Application:isHidden() return sim.answers(self.key) and record(self).hidden == true end

function Application:isUnresponsive() return record(self).beachball == true end

function Application:kind() return record(self).kind or 1 end

function Application:isRunning() return record(self).pid ~= nil end

function Application:path()
  local app = record(self)
  return app.name and ("%s/Applications/%s.app"):format(sim.home, app.file or app.name)
end

local function windows(self, wanted)
  if not sim.answers(self.key) then return {} end
  local desktop, found = sim.read("desktop"), {}
  if not desktop.permissions.accessibility or desktop.session.locked then return found end
  for _, window in ipairs(desktop.windows) do
    if window.pid == self.key and wanted(window, desktop) then
      found[#found + 1] = sim.new("window", { key = window.id })
    end
  end
  return found
end

-- Only those on the current spaces.
function Application:allWindows()
  return windows(self, function(window, desktop)
    return not window.space or sim.find(desktop.screens, "active_space", window.space)
  end)
end

function Application:focusedWindow()
  return windows(self, function(window) return not window.minimized end)[1]
end

-- The desktop and the app's record, to change, unless the app will not have it.
local function willing(self)
  local desktop = sim.edit("desktop")
  local app = sim.find(desktop.apps, "pid", self.key)
  if app and not app.stubborn then return desktop, app end
end

local function leaveFront(desktop, pid)
  if desktop.front ~= pid then return end
  desktop.front = nil
  for _, window in ipairs(desktop.windows) do
    if window.pid ~= pid and not sim.find(desktop.apps, "pid", window.pid).hidden then
      desktop.front = window.pid
      return
    end
  end
end

function Application:activate()
  local desktop, app = willing(self)
  if not app or desktop.session.locked then return false end
  desktop.front, app.hidden = self.key, false
  return true
end

-- As in Hammerspoon, it answers before the app has hidden.
function Application:hide()
  sim.after(0.01, function()
    local desktop, app = willing(self)
    if not app or not desktop.permissions.accessibility then return end
    app.hidden = true
    leaveFront(desktop, self.key)
  end)
  return false
end

function Application:unhide()
  local _, app = willing(self)
  if app then app.hidden = false end
  return not self:isHidden()
end

function Application:kill9()
  local desktop = sim.edit("desktop")
  for index = #desktop.windows, 1, -1 do
    if desktop.windows[index].pid == self.key then table.remove(desktop.windows, index) end
  end
  leaveFront(desktop, self.key)
  local app = sim.find(desktop.apps, "pid", self.key)
  if app then app.pid = nil end
end

function Application:kill()
  if willing(self) then self:kill9() end
end

-- An item of the app's `menu`. One with `toggles` changes its name each time that it is chosen.
local function menuItem(app, path)
  for _, item in ipairs(app.menu or {}) do
    if table.concat(item.path, ">") == table.concat(path, ">") then return item end
  end
end

function Application:findMenuItem(path)
  return menuItem(record(self), path) and { enabled = true, ticked = false }
end

function Application:selectMenuItem(path)
  local _, app = willing(self)
  local item = app and menuItem(app, path)
  if not item then return nil end
  item.chosen = (item.chosen or 0) + 1
  if item.toggles then item.path[#path] = item.toggles[path[#path] == item.toggles[1] and 2 or 1] end
  return true
end

local application = {}

function application.runningApplications()
  local running = {}
  for _, app in ipairs(sim.read("desktop").apps) do
    if app.pid then running[#running + 1] = new({ key = app.pid }) end
  end
  return running
end

function application.applicationForPID(pid)
  return pid and sim.find(sim.read("desktop").apps, "pid", pid) and new({ key = pid }) or nil
end

function application.frontmostApplication()
  return application.applicationForPID(sim.read("desktop").front)
end

function application.applicationsForBundleID(bundle)
  local found = {}
  for _, app in ipairs(application.runningApplications()) do
    if app:bundleID() == bundle then found[#found + 1] = app end
  end
  return found
end

local function installed(desktop, path)
  local file = path:match("([^/]+)%.app$") or path
  return sim.find(desktop.apps, "file", file) or sim.find(desktop.apps, "name", file)
end

function application.infoForBundlePath(path)
  local app = installed(sim.read("desktop"), path)
  return app and { CFBundleIdentifier = app.bundle_id }
end

-- It answers before the app is running.
function application.launchOrFocus(path)
  if not installed(sim.read("desktop"), path) then return false end
  sim.after(0.01, function()
    local desktop = sim.edit("desktop")
    local app = installed(desktop, path)
    if not app.pid then
      desktop.last_pid = desktop.last_pid + 1
      app.pid = desktop.last_pid
    end
    if (app.kind or 1) == 1 then new({ key = app.pid }):activate() end
  end)
  return true
end

-- Unless `exact`, the hint is a Lua pattern.
function application.find(hint, exact)
  local found = {}
  for _, app in ipairs(application.runningApplications()) do
    if app:pid() == hint or app:bundleID() == hint then return app end
    if type(hint) == "string" and (app:name() == hint or not exact and app:name():lower():find(hint:lower())) then
      found[#found + 1] = app
    end
  end
  return table.unpack(found)
end

-- Hammerspoon's takes part of a name too.
function application.get(hint)
  local literal = type(hint) == "string" and hint:gsub("%p", "%%%0")
  return application.find(hint, true) or literal and application.find(literal) or nil
end

return application
