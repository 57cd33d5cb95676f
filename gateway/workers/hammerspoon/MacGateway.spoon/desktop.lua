-- Finding, describing and placing windows, for the operations that share them.
local import = ...
local fail = import("fail")

local desktop = {}

-- Without the permission, Hammerspoon sees no windows and raises no error.
function desktop.needAccessibility()
  if not hs.accessibilityState() then
    fail("permission_needed", "Hammerspoon lacks the Accessibility permission.",
      "Ask the owner to allow Hammerspoon in System Settings > Privacy & Security > Accessibility.")
  end
end

function desktop.needUnlocked()
  if (hs.caffeinate.sessionProperties() or {}).CGSSessionScreenIsLocked then
    fail("unavailable", "The screen is locked.", "Try again once the owner has unlocked it.")
  end
end

function desktop.bounds(frame)
  return { x = frame.x, y = frame.y, width = frame.w, height = frame.h }
end

-- The window with this id, or the focused one.
function desktop.window(id)
  desktop.needAccessibility()
  local window
  if id then window = hs.window.get(id) else window = hs.window.focusedWindow() end
  if window then return window end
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

function desktop.describe(window)
  local app, screen = window:application(), window:screen()
  local described = desktop.bounds(window:frame())
  described.id, described.title, described.app = window:id(), window:title(), app and app:name()
  described.minimized, described.screen = window:isMinimized(), screen and screen:name()
  for index, each in ipairs(screen and hs.screen.allScreens() or {}) do
    if each:id() == screen:id() then described.screenIndex = index - 1 end
  end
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
