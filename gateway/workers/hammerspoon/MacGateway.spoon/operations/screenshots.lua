local import = ...
local desktop, fail = import("desktop"), import("fail")

local screenshots = {}

local held = {}

local function capture(data)
  if data.window then
    local window = desktop.window(data.window)
    desktop.refuseGateway(window:title())
    if not window:isVisible() then fail("conflict", "The window is minimized or hidden.", "Focus it first.") end
    return window:snapshot(), window:frame()
  end
  if not data.area then
    local screen = desktop.screen(data.screen)
    return screen:snapshot(), screen:fullFrame()
  end
  local screen, part = desktop.overlap(data.area)
  local full = screen:fullFrame()
  -- A screen counts from its own corner.
  return screen:snapshot({ x = part.x - full.x, y = part.y - full.y, w = part.w, h = part.h }), part
end

-- The image as base64 of at most `most` bytes, with no side longer than `side`.
local function encode(image, form)
  local size = image:size()
  local scale = math.min(1, (form.side or math.huge) / math.max(size.w, size.h))
  for _ = 1, 8 do
    local w, h = math.max(1, math.floor(size.w * scale + 0.5)), math.max(1, math.floor(size.h * scale + 0.5))
    -- Without `true`, a Retina Mac would encode twice as many pixels each way.
    local url = image:setSize({ w = w, h = h }, true):encodeAsURLString(true, form.type)
    if #url <= form.most then return { data = url:sub(url:find(",", 1, true) + 1), width = w, height = h } end
    scale = scale * 0.93 * math.sqrt(form.most / #url)
  end
  fail("failed", "The picture could not be made small enough.", "Capture a smaller area.")
end

-- Gives one image for each of `forms`. With `hold`, also a ticket that `copy` takes for the next ten seconds.
function screenshots.take(data, request)
  desktop.needUnlocked()
  -- Without the permission, macOS gives bare wallpaper and no error.
  if not hs.screenRecordingState() then
    fail("permission_needed", "Hammerspoon lacks the Screen Recording permission.",
      "Ask the owner to allow Hammerspoon in System Settings > Privacy & Security > Screen Recording.")
  end
  request:blocks()
  local image, frame = capture(data)
  if not image then fail("failed", "macOS gave no picture.", "The display may be asleep.") end
  local result = { bounds = desktop.bounds(frame), images = {} }
  for index, form in ipairs(data.forms) do result.images[index] = encode(image, form) end
  if data.hold then
    local ticket = data.hold
    held[ticket] = { image = image, timer = hs.timer.doAfter(10, function() held[ticket] = nil end) }
  end
  return result
end

function screenshots.copy(data)
  local kept, before = held[data.ticket], hs.pasteboard.changeCount()
  held[data.ticket] = nil
  if not (kept and hs.pasteboard.writeObjects(kept.image) and hs.pasteboard.changeCount() ~= before) then
    fail("failed", "The clipboard did not take the picture.", "Try again.")
  end
end

return screenshots
