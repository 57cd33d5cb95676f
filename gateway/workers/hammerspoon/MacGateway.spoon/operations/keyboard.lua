local import = ...
local desktop, fail = import("desktop"), import("fail")

local keyboard = {}

local HOLD_MICROSECONDS = 20000

-- Where keys would go: the window `id`, or else the focused window of the app `pid`, if it has one.
function keyboard.target(data, request)
  desktop.needAccessibility()
  desktop.needUnlocked()
  request:blocks()
  if data.key and not hs.keycodes.map[data.key] then
    fail("invalid_arguments", "The keyboard has no such key.", "Name a key such as a, 5, return, left or f5.")
  end
  local app = desktop.answeringApp(data.pid)
  local window = data.id and desktop.window(data.id) or app:focusedWindow()
  if not window or (window:id() or 0) <= 0 then return { addresses = {} } end
  return desktop.describePage(window)
end

local function inFront(data)
  local front, window = hs.application.frontmostApplication(), hs.window.focusedWindow()
  if not front or front:pid() ~= data.pid or desktop.isLocked() then return false end
  if window and desktop.namesGateway(window:title()) then return false end
  return not data.id or (window ~= nil and window:id() == data.id)
end

-- Each of `steps` is a `text`, or a `key` with `modifiers`. The target is checked before every one.
function keyboard.send(data, request)
  local app = desktop.answeringApp(data.pid)
  local function step(index)
    local keys = data.steps[index]
    if not keys then return { sent = true, app = app:name() } end
    if not inFront(data) then
      if index == 1 then fail("conflict", "The target is not in front, so no key was sent.", "Ask again.") end
      fail("conflict", ("The target lost the focus after %d characters."):format(keys.from), "Those stay typed.")
    end
    if keys.clipboard and keys.clipboard ~= hs.pasteboard.changeCount() then
      fail("conflict", "The clipboard changed, so nothing was pasted.", "Ask again.")
    end
    if keys.text then
      hs.eventtap.keyStrokes(keys.text, app)
    else
      -- Keys that are addressed to an app bypass the system's shortcuts, so a chord is not.
      hs.eventtap.keyStroke(keys.modifiers, keys.key, HOLD_MICROSECONDS, keys.from and app)
    end
    return request:after(0.02, function() return step(index + 1) end)
  end
  if data.id then desktop.raise(desktop.window(data.id)) else app:activate() end
  return request:settle(1.5, function() return inFront(data) end, function() return step(1) end)
end

function keyboard.capsLock(data, request)
  local function state() return { enabled = hs.hid.capslock.get() } end
  if data.enabled == nil then return state() end
  hs.hid.capslock.set(data.enabled)
  return desktop.confirm(request, 0.5, function() return state().enabled == data.enabled end, state,
    "Caps Lock did not change.", "Ask the owner to allow Hammerspoon in Privacy & Security > Input Monitoring.")
end

return keyboard
