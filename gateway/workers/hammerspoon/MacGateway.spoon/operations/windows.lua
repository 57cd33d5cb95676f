local import = ...
local desktop, fail, patience = import("desktop"), import("fail"), import("patience")

local windows = {}

-- Every window and the apps that did not tell theirs, or the windows of one app.
function windows.list(data, request)
  desktop.needAccessibility()
  desktop.needUnlocked()
  request:blocks()
  local found, silent
  if data.pid then found = desktop.windowsOf(desktop.answeringApp(data.pid)) else found, silent = desktop.windows() end
  for index, window in ipairs(found) do found[index] = desktop.describe(window) end
  return { windows = found, silent = silent }
end

function windows.get(data)
  return desktop.describe(desktop.window(data.id))
end

function windows.page(data, request)
  desktop.needUnlocked()
  request:blocks()
  return desktop.describePage(desktop.window(data.id))
end

function windows.screens()
  local found, main = {}, hs.screen.mainScreen()
  for index, screen in ipairs(hs.screen.allScreens()) do
    found[index] = {
      screenIndex = index - 1,
      id = screen:id(),
      name = screen:name(),
      primary = index == 1,
      focused = main ~= nil and screen:id() == main:id(),
      frame = desktop.bounds(screen:frame()),
      fullFrame = desktop.bounds(screen:fullFrame()),
    }
  end
  return found
end

local function confirm(request, window, check, message)
  return desktop.confirm(request, 2, check, function() return desktop.describe(window) end, message)
end

function windows.focus(data, request)
  local window = desktop.window(data.id)
  desktop.raise(window)
  return confirm(request, window, function() return desktop.hasFocus(window) end, "The window did not get the focus.")
end

function windows.minimize(data, request)
  local window = desktop.window(data.id)
  window:minimize()
  return confirm(request, window, function() return window:isMinimized() end, "The window did not go to the Dock.")
end

function windows.minimizeAll(_, request)
  desktop.needAccessibility()
  desktop.needUnlocked()
  request:blocks()
  local asked, skipped, all, silent = {}, {}, desktop.windows()
  for _, window in ipairs(all) do
    if window:isVisible() then
      if window:isStandard() and not window:isFullScreen() then
        asked[#asked + 1] = window:minimize()
      else
        skipped[#skipped + 1] = window:id()
      end
    end
  end
  local function ids(minimized)
    local found = {}
    for _, window in ipairs(asked) do
      if window:isMinimized() == minimized then found[#found + 1] = window:id() end
    end
    return found
  end
  return request:settle(2 + math.min(#asked * 0.3, 15), function() return #ids(false) == 0 end, function(settled)
    if not settled then
      fail("failed", "These windows did not go to the Dock: " .. table.concat(ids(false), ", ") .. ".", "The rest did.")
    end
    if silent[1] then
      fail("failed", silent[1].app .. " is not responding, so its windows stay.", "The rest went to the Dock.")
    end
    return { minimized = ids(true), skipped = skipped }
  end)
end

function windows.fullScreen(data, request)
  local window = desktop.window(data.id)
  window:setFullScreen(data.on)
  return confirm(request, window, function() return window:isFullScreen() == data.on end,
    "The window did not " .. (data.on and "enter" or "leave") .. " full screen.")
end

function windows.close(data, request)
  local window = desktop.window(data.id)
  local app = window:application()
  window:close()
  local function gone()
    if not (app and app:isRunning()) then return true end
    if not patience.answers(app) then return false end
    for _, each in ipairs(app:allWindows()) do
      if each:id() == data.id then return false end
    end
    local focused = app:focusedWindow()
    -- An app that has hung meanwhile seems to have no windows.
    return (not focused or focused:id() ~= data.id) and patience.answers(app)
  end
  return desktop.confirm(request, 2, gone, function() return { closed = data.id } end,
    "The window is still open.", "Its app may be asking whether to save.")
end

function windows.move(data, request)
  local window = desktop.window(data.id)
  local now = window:frame()
  local wanted = { x = data.x or now.x, y = data.y or now.y, w = data.width or now.w, h = data.height or now.h }
  desktop.overlap(wanted)
  return desktop.place(request, window, wanted)
end

function windows.center(data, request)
  local window = desktop.window(data.id)
  local area, now = (window:screen() or desktop.screen(0)):frame(), window:frame()
  local w, h = math.min(now.w, area.w), math.min(now.h, area.h)
  local x, y = area.x + (area.w - w) // 2, area.y + (area.h - h) // 2
  return desktop.place(request, window, { x = x, y = y, w = w, h = h })
end

-- `edges` are left, top, right and bottom, as fractions of the screen's usable frame.
function windows.layout(data, request)
  local window = desktop.window(data.id)
  local area = (data.screen and desktop.screen(data.screen) or window:screen() or desktop.screen(0)):frame()
  -- Rounding the edges, not the sizes, lets neighbours meet without a gap.
  local left, right = math.floor(area.w * data.edges[1] + 0.5), math.floor(area.w * data.edges[3] + 0.5)
  local top, bottom = math.floor(area.h * data.edges[2] + 0.5), math.floor(area.h * data.edges[4] + 0.5)
  return desktop.place(request, window, { x = area.x + left, y = area.y + top, w = right - left, h = bottom - top })
end

return windows
