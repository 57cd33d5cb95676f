-- As in Hammerspoon, a rectangle is an object whose sides are not plain fields.
local sim = ...

local SIDES = { x = "_x", y = "_y", w = "_w", h = "_h" }

local Rect = {}
function Rect:__index(key) return rawget(self, SIDES[key] or sim.unmodelled("hs.geometry." .. tostring(key))) end
function Rect:__newindex(key, value) rawset(self, SIDES[key] or sim.unmodelled("hs.geometry." .. key), value) end
function Rect:__tostring() return ("hs.geometry.rect(%s,%s,%s,%s)"):format(self.x, self.y, self.w, self.h) end

local geometry = {}

function geometry.rect(x, y, w, h)
  return setmetatable({ _x = x + 0.0, _y = y + 0.0, _w = w + 0.0, _h = h + 0.0 }, Rect)
end

function geometry.copy(frame)
  return geometry.rect(frame.x, frame.y, frame.w, frame.h)
end

return geometry
