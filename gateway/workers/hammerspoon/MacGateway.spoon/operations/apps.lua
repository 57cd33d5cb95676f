local import = ...
local desktop, fail, patience = import("desktop"), import("fail"), import("patience")

local apps = {}

local IN_DOCK = 1

local function describe(app, front)
  front = front or hs.application.frontmostApplication()
  return {
    pid = app:pid(),
    name = app:name() or "",
    bundleId = app:bundleID(),
    inDock = app:kind() == IN_DOCK,
    frontmost = front ~= nil and front:pid() == app:pid(),
  }
end

-- Asks nothing of the apps themselves, so one that hangs does not hold it up.
function apps.running()
  local found, front = {}, hs.application.frontmostApplication()
  for index, app in ipairs(hs.application.runningApplications()) do
    found[index] = describe(app, front)
    found[index].path = app:path()
  end
  return found
end

-- For each of `pids`, its count of windows and whether it is hidden, where macOS tells.
function apps.details(data, request)
  request:blocks()
  local found, knowable = {}, hs.accessibilityState() and not desktop.isLocked()
  for index, pid in ipairs(data.pids) do
    local app = knowable and hs.application.applicationForPID(pid)
    found[index] = { pid = pid }
    if app and patience.answers(app) then
      found[index].windows, found[index].hidden = #desktop.windowsOf(app), app:isHidden()
    end
  end
  return found
end

function apps.launch(data, request)
  local bundle = (hs.application.infoForBundlePath(data.path) or {}).CFBundleIdentifier
  request:blocks()
  if not (bundle and hs.application.launchOrFocus(data.path)) then
    fail("failed", "macOS could not start the app.", "It may be damaged. Ask the owner to open it.")
  end
  local app
  local function ready()
    for _, each in ipairs(hs.application.applicationsForBundleID(bundle)) do
      app = each
      local now = describe(app)
      if now.frontmost or not now.inDock or desktop.isLocked() then return true end
    end
    return false
  end
  return request:settle(10, ready, function(settled)
    if settled then return describe(app) end
    fail("failed", app and "The app is running, but did not come to the front." or "The app has not started.",
      "macOS may be asking the owner about it.")
  end)
end

function apps.focus(data, request)
  desktop.needUnlocked()
  local app = desktop.answeringApp(data.pid)
  app:unhide()
  app:activate()
  return desktop.confirm(request, 2, function() return describe(app).frontmost end, function()
    local described, window = describe(app), app:focusedWindow()
    described.window = window and desktop.describe(window)
    return described
  end, "The app did not come to the front.")
end

local function hide(request, targets, silent)
  desktop.needAccessibility()
  desktop.needUnlocked()
  local names = {}
  for index, app in ipairs(targets) do
    names[index] = app:name() or ""
    app:hide()
  end
  local function showing()
    for index, app in ipairs(targets) do
      if app:isRunning() and not app:isHidden() then return names[index] end
    end
  end
  return request:settle(1.5, function() return not showing() end, function()
    local name = showing()
    if name then
      fail("failed", name .. " did not hide.", "macOS hides neither a full-screen app nor the last visible one.")
    end
    if silent then fail("failed", silent .. " is not responding, so it was not hidden.", "The rest were.") end
    return { hidden = names }
  end)
end

function apps.hide(data, request)
  return hide(request, { desktop.answeringApp(data.pid) })
end

function apps.hideOthers(data, request)
  local others, silent = {}, nil
  desktop.answeringApp(data.pid):unhide()
  for _, app in ipairs(hs.application.runningApplications()) do
    if app:kind() == IN_DOCK and app:pid() ~= data.pid then
      if not patience.answers(app) then
        silent = app:name() or "An app"
      elseif not app:isHidden() then
        others[#others + 1] = app
      end
    end
  end
  return hide(request, others, silent)
end

-- With `answerFirst`, for an app whose end would cut the answer off.
function apps.quit(data, request)
  local app = desktop.app(data.pid)
  local name = app:name()
  local function quit()
    if data.force then app:kill9() else app:kill() end
  end
  if data.answerFirst then
    request:afterwards(1, quit)
    return { requested = name, note = "It is told to quit in a second. The gateway may then be out of reach." }
  end
  quit()
  return desktop.confirm(request, 4, function() return not app:isRunning() end, function() return { quit = name } end,
    "The app is still running.", "It may be asking whether to save, or still be closing.")
end

return apps
