local import = ...
local fail = import("fail")

local files = {}

-- hs.fs gives nil for an item without tags, and raises for one that it cannot reach.
local function tagsOf(path)
  if not hs.fs.attributes(path, "mode") then
    fail("permission_needed", "Hammerspoon cannot reach that item.",
      "Ask the owner to allow Hammerspoon in System Settings > Privacy & Security > Files & Folders.")
  end
  return hs.fs.tagsGet(path) or {}
end

local function has(tags, wanted)
  for _, tag in ipairs(tags) do
    if tag:lower() == wanted:lower() then return true end
  end
  return false
end

function files.tags(data) return tagsOf(data.path) end

function files.tag(data)
  if not has(tagsOf(data.path), data.tag) then hs.fs.tagsAdd(data.path, { data.tag }) end
  local tags = tagsOf(data.path)
  if not has(tags, data.tag) then fail("failed", "macOS did not keep the tag.", "This volume may not hold tags.") end
  return tags
end

-- macOS may escape a URL differently from how it was given.
local function unescaped(url)
  return ((url or ""):gsub("%%(%x%x)", function(code) return string.char(tonumber(code, 16)) end))
end

function files.wallpaper(data, request)
  local screens = hs.screen.allScreens()
  if #screens == 0 then fail("unavailable", "The Mac has no screen just now.", "Try again when one is connected.") end
  for _, screen in ipairs(screens) do screen:desktopImageURL(data.url) end
  local function shown()
    for _, screen in ipairs(screens) do
      if unescaped(screen:desktopImageURL()) ~= unescaped(data.url) then return false end
    end
    return true
  end
  return request:settle(3, shown, function(settled)
    if not settled then fail("failed", "macOS did not change every screen's wallpaper.", "Try another picture.") end
    return #screens
  end)
end

return files
