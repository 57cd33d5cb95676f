-- Each key that goes down and up again is added to the document `media_keys`.
-- Without the Accessibility permission, macOS drops the events silently.
local sim = ...

local KEYS = { PLAY = true, NEXT = true, PREVIOUS = true, FAST = true, REWIND = true }

local Event, new = sim.class("hs.eventtap.event (system key)")
local held

function Event:post()
  if not sim.read("desktop").permissions.accessibility then return self end
  if not self.down and held == self.name then table.insert(sim.edit("media_keys"), self.name) end
  held = self.down and self.name
  return self
end

return function(name, down)
  assert(type(down) == "boolean", "a system key event takes a name and a boolean")
  if not KEYS[name] then sim.unmodelled("The system key " .. tostring(name)) end
  return new({ name = name, down = down })
end
