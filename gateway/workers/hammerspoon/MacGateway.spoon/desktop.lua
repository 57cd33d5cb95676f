-- Finding, describing and placing windows and apps, for the operations that share them.
local import = ...
local elements, fail, patience = import("elements"), import("fail"), import("patience")

local desktop = {}

-- Without the permission, Hammerspoon sees no windows and raises no error.
function desktop.needAccessibility()
  if not hs.accessibilityState() then
    fail("permission_needed", "Hammerspoon lacks the Accessibility permission.",
      "Ask the owner to allow Hammerspoon in System Settings > Privacy & Security > Accessibility.")
  end
end

function desktop.isLocked()
  local locked = (hs.caffeinate.sessionProperties() or {}).CGSSessionScreenIsLocked
  return locked == true or locked == 1
end

function desktop.needUnlocked()
  if desktop.isLocked() then
    fail("unavailable", "The screen is locked.", "Try again once the owner has unlocked it.")
  end
end

function desktop.bounds(frame)
  return { x = frame.x, y = frame.y, width = frame.w, height = frame.h }
end

-- Tooltips and Finder's desktop have no id to name them by.
function desktop.windowsOf(app)
  local found = {}
  for _, window in ipairs(app:allWindows()) do
    if (window:id() or 0) > 0 then found[#found + 1] = window end
  end
  return found
end

-- The apps that can have windows and that answer, then the Dock's apps that do not. Services such as Safari's
-- page processes have no windows, and are known to leave questions unanswered.
local function answering()
  local apps, silent = {}, {}
  for _, app in ipairs(hs.application.runningApplications()) do
    local inDock = app:kind() == 1
    if inDock or app:kind() == 0 and not (app:path() or ""):find("%.xpc$") then
      if patience.answers(app, inDock and 1 or 0.25) then
        apps[#apps + 1] = app
      elseif inDock then
        silent[#silent + 1] = { pid = app:pid(), app = app:name() or "" }
      end
    end
  end
  return apps, silent
end

-- In place of hs.window.allWindows, which waits for each hung app and then leaves it out without a word.
function desktop.windows()
  local found, apps, silent = {}, answering()
  for _, app in ipairs(apps) do
    local own = desktop.windowsOf(app)
    table.move(own, 1, #own, #found + 1, found)
  end
  return found, silent
end

-- allWindows sees only the current spaces, but an app tells its focused window wherever that is.
local function search(id)
  for _, app in ipairs((answering())) do
    local windows = app:allWindows()
    windows[#windows + 1] = app:kind() == 1 and app:focusedWindow() or nil
    for _, window in ipairs(windows) do
      if window:id() == id then return window end
    end
  end
end

-- The window with this id, or the focused one.
function desktop.window(id)
  desktop.needAccessibility()
  local front = hs.application.frontmostApplication()
  local window = front and (id and patience.answers or patience.need)(front) and hs.window.focusedWindow()
  -- Finding a window by id asks every app, so the likeliest is tried first.
  if id and not (window and window:id() == id) then window = search(id) end
  if window and (window:id() or 0) > 0 then return window end
  desktop.needUnlocked()
  fail("not_found", id and ("No window has the id " .. id .. ".") or "No window has the focus.",
    "Take an id from hs_list_windows.")
end

-- The screen at this index, counted from 0.
function desktop.screen(index)
  local screens = hs.screen.allScreens()
  return screens[index + 1]
    or fail("not_found", ("There is no screen %d."):format(index), ("The Mac has %d, counted from 0."):format(#screens))
end

-- The screen that shows most of a rectangle, and that part of it.
function desktop.overlap(rect)
  local best, part
  for _, screen in ipairs(hs.screen.allScreens()) do
    local full = screen:fullFrame()
    local x, y = math.max(rect.x, full.x), math.max(rect.y, full.y)
    local w, h = math.min(rect.x + rect.w, full.x + full.w) - x, math.min(rect.y + rect.h, full.y + full.h) - y
    if w >= 1 and h >= 1 and (not part or w * h > part.w * part.h) then
      best, part = screen, { x = x, y = y, w = w, h = h }
    end
  end
  if not best then fail("invalid_arguments", "Those bounds are on no screen.", "Take bounds from hs_screens.") end
  return best, part
end

function desktop.app(pid)
  return hs.application.applicationForPID(pid) or fail("not_found", "That app is no longer running.", "List the apps.")
end

-- For an app that is about to be asked something.
function desktop.answeringApp(pid)
  return patience.need(desktop.app(pid))
end

-- Browsers put their own name, or a profile's, after a page's title.
function desktop.namesGateway(title)
  return type(title) == "string" and title:find("· mac-gateway", 1, true) ~= nil
end

function desktop.refuseGateway(title)
  if desktop.namesGateway(title) then
    fail("not_allowed", "That is one of the gateway's own pages.", "Only the owner uses those.")
  end
end

-- Return this to read a change back: it answers with `result()` once `check()` holds, and fails if it never does.
function desktop.confirm(request, seconds, check, result, message, hint)
  return request:settle(seconds, check, function(settled)
    if not settled then fail("failed", message, hint or "Look at its state before you try again.") end
    return result()
  end)
end

function desktop.raise(window)
  local app = window:application()
  if app and app:isHidden() then app:unhide() end
  if window:isMinimized() then window:unminimize() end
  window:focus()
end

function desktop.hasFocus(window)
  local focused = hs.window.focusedWindow()
  return focused ~= nil and focused:id() == window:id()
end

function desktop.describe(window)
  local app = window:application()
  if app then patience.need(app) end
  local screen = window:screen()
  local described = desktop.bounds(window:frame())
  described.id, described.title, described.app = window:id(), window:title(), app and app:name()
  described.pid, described.fullScreen = app and app:pid(), window:isFullScreen()
  if desktop.namesGateway(described.title) then described.title = nil end
  described.minimized, described.screen = window:isMinimized(), screen and screen:name()
  for index, each in ipairs(screen and hs.screen.allScreens() or {}) do
    if each:id() == screen:id() then described.screenIndex = index - 1 end
  end
  return described
end

-- With the addresses of its pages, for a window that must not be one of the gateway's.
function desktop.describePage(window)
  desktop.refuseGateway(window:title())
  local described = desktop.describe(window)
  described.addresses = elements.addresses(hs.axuielement.windowElement(window))
  return described
end

local function distance(a, b)
  return math.max(math.abs(a.x - b.x), math.abs(a.y - b.y), math.abs(a.w - b.w), math.abs(a.h - b.h))
end

-- Terminals round their size to whole characters.
local ROUNDING = 24

-- Return this to give a window a frame, and answer with where it then is.
function desktop.place(request, window, wanted)
  if window:isFullScreen() then
    fail("conflict", "A full-screen window cannot be moved.", "It must leave full screen first.")
  end
  local before = window:frame()
  -- During an animation, frame() gives the goal instead of the truth.
  window:setFrame(wanted, 0)
  return request:settle(0.5, function() return distance(window:frame(), wanted) <= 1 end, function(exact)
    local frame = window:frame()
    if not exact and (distance(frame, wanted) > ROUNDING or distance(frame, before) == 0 and
        math.max(math.abs(frame.x - wanted.x), math.abs(frame.y - wanted.y)) > 1) then
      local form = "%g by %g at %g, %g"
      fail("failed", ("The window is " .. form .. " instead of " .. form .. "."):format(
        frame.w, frame.h, frame.x, frame.y, wanted.w, wanted.h, wanted.x, wanted.y),
        "Its app limits its size or position. Try other bounds.")
    end
    local described = desktop.describe(window)
    described.exact = exact
    return described
  end)
end

return desktop
