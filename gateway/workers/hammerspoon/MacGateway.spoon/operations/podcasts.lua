-- Podcasts has no dictionary. Its Controls menu drives it, and the menu's first item tells its state.
local import = ...
local desktop, fail, patience = import("desktop"), import("fail"), import("patience")

local podcasts = {}

local function running()
  return hs.application.applicationsForBundleID("com.apple.podcasts")[1]
end

local function state(app)
  patience.need(app)
  if app:findMenuItem({ "Controls", "Pause" }) then return "playing" end
  if app:findMenuItem({ "Controls", "Play" }) then return "paused" end
  fail("unsupported", "Podcasts' Controls menu is not as expected. It may not be in English.",
    "hs_media_control presses the playback keys.")
end

function podcasts.status(_, request)
  local app = running()
  if not app then return { state = "not running" } end
  desktop.needAccessibility()
  request:blocks()
  return { state = state(app) }
end

function podcasts.choose(data, request)
  local app = running() or fail("unavailable", "Podcasts is not running.", "Open it, and try again.")
  desktop.needAccessibility()
  request:blocks()
  if state(app) == data.state then return { state = data.state } end
  local path = { "Controls", data.item }
  if not ((app:findMenuItem(path) or {}).enabled and app:selectMenuItem(path)) then
    fail("conflict", "Podcasts does not offer " .. data.item .. " just now.", "It may have nothing to play.")
  end
  return request:settle(2, function() return not data.state or state(app) == data.state end, function(settled)
    if not settled then fail("failed", "Podcasts did not " .. data.item:lower() .. ".", "Look at what it is doing.") end
    return { state = state(app) }
  end)
end

return podcasts
