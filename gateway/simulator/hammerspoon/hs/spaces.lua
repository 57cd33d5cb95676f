-- With `ignores_goto_space` on the desktop, gotoSpace reports success and only opens Mission Control, as on macOS 26.
local sim = ...

local spaces = {}

local function holder(desktop, id)
  for _, screen in ipairs(desktop.screens) do
    if sim.find(screen.spaces, "id", id) then return screen end
  end
end

function spaces.screensHaveSeparateSpaces() return true end

function spaces.spacesForScreen(screen)
  local ids = {}
  for index, space in ipairs(sim.find(sim.read("desktop").screens, "id", screen).spaces) do ids[index] = space.id end
  return ids
end

function spaces.activeSpaceOnScreen(screen)
  return sim.find(sim.read("desktop").screens, "id", screen).active_space
end

function spaces.spaceType(id)
  return sim.find(holder(sim.read("desktop"), id).spaces, "id", id).type
end

function spaces.gotoSpace(id)
  local desktop = sim.edit("desktop")
  local screen = holder(desktop, id)
  if not screen then return nil, "space not found in managed displays" end
  if desktop.ignores_goto_space then desktop.mission_control = true else screen.active_space = id end
  return true
end

function spaces.closeMissionControl()
  sim.edit("desktop").mission_control = false
end

return spaces
