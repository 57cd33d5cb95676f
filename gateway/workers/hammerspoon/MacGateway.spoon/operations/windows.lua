local import = ...
local desktop = import("desktop")

local windows = {}

function windows.list()
  desktop.needAccessibility()
  local found = {}
  for _, window in ipairs(hs.window.allWindows()) do
    -- Tooltips and the like have no id to name them by.
    if (window:id() or 0) > 0 then found[#found + 1] = desktop.describe(window) end
  end
  if #found == 0 then desktop.needUnlocked() end
  return found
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
