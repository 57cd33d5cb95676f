local import = ...
local desktop = import("desktop")

local keys = {}

-- `key` is PLAY, NEXT, PREVIOUS, FAST or REWIND.
function keys.media(data)
  desktop.needAccessibility()
  hs.eventtap.event.newSystemKeyEvent(data.key, true):post()
  hs.eventtap.event.newSystemKeyEvent(data.key, false):post()
end

return keys
