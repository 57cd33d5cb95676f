-- An app is running while its record has a `pid`. One with `hangs` keeps each look at its windows waiting that long.
local sim = ...

local Application, new = sim.class("hs.application")

local function record(self) return sim.find(sim.read("desktop").apps, "pid", self.key) or {} end

function Application:pid() return self.key end

function Application:name() return record(self).name end

function Application:bundleID() return record(self).bundle_id end

function Application:isHidden() return record(self).hidden == true end

function Application:allWindows()
  if record(self).hangs then sim.block(record(self).hangs) end
  local desktop, found = sim.read("desktop"), {}
  if not desktop.permissions.accessibility or desktop.session.locked then return found end
  for _, window in ipairs(desktop.windows) do
    if window.pid == self.key then found[#found + 1] = sim.new("window", { key = window.id }) end
  end
  return found
end

local application = {}

function application.runningApplications()
  local running = {}
  for _, app in ipairs(sim.read("desktop").apps) do
    if app.pid then running[#running + 1] = new({ key = app.pid }) end
  end
  return running
end

function application.frontmostApplication()
  local window = hs.window.focusedWindow()
  return window and window:application()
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

function application.get(hint) return (application.find(hint, true)) end

return application
