local import = ...
local fail = import("fail")

local display = {}

-- Reads the level, after applying any `level` or `step`.
function display.brightness(data, request)
  local before = hs.brightness.get()
    or fail("unsupported", "macOS has no brightness control for the main display.", "Use the monitor's own buttons.")
  local wanted = data.step and before + data.step or data.level
  if not wanted then return { level = before } end
  -- set() takes only an integer, and get() rounds down, so 59 can read back as 58.
  wanted = math.floor(math.max(0, math.min(100, wanted)) + 0.5)
  hs.brightness.set(wanted)
  return request:settle(1, function() return math.abs(hs.brightness.get() - wanted) <= 1 end, function(settled)
    if not settled then fail("failed", "The display did not take the change.", "It may be asleep.") end
    return { level = hs.brightness.get() }
  end)
end

return display
