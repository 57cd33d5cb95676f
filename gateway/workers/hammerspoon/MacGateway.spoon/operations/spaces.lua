local import = ...
local desktop, fail = import("desktop"), import("fail")

local spaces = {}

-- Positions are Mission Control's desktop numbers, which run across screens and skip full-screen apps.
function spaces.list()
  local found, seen, position = {}, {}, 0
  for index, screen in ipairs(hs.screen.allScreens()) do
    local ids, problem = hs.spaces.spacesForScreen(screen:id())
    if not ids then fail("failed", "macOS did not list its spaces.", "Try again.", problem) end
    local active = hs.spaces.activeSpaceOnScreen(screen:id())
    for order, id in ipairs(ids) do
      -- Screens share one list unless "Displays have separate Spaces" is on.
      if not seen[id] then
        local space = { id = id, type = hs.spaces.spaceType(id), active = id == active }
        space.order, space.screenIndex = order, index - 1
        if space.type == "user" then
          position = position + 1
          space.position = position
        end
        seen[id], found[#found + 1] = true, space
      end
    end
  end
  return found
end

local function find(matches)
  for _, space in ipairs(spaces.list()) do
    if matches(space) then return space end
  end
  fail("not_found", "There is no such space.", "Take an id or a position from hs_list_spaces.")
end

local function stuck()
  fail("failed", "macOS did not go to that space.",
    "Ask the owner to turn on the shortcuts that move left and right a space, in System Settings > Keyboard.")
end

-- gotoSpace does nothing on macOS 26. Control-arrow still works, on the screen that has the pointer.
local function walk(request, goal, screen)
  local now = find(function(space) return space.active and space.screenIndex == goal.screenIndex end)
  if now.id == goal.id then return now end
  local pointed = hs.mouse.getCurrentScreen()
  if hs.spaces.screensHaveSeparateSpaces() and not (pointed and pointed:id() == screen) then
    fail("failed", "macOS did not go to that space.", "It can only while the pointer is on that space's screen.")
  end
  hs.eventtap.keyStroke({ "ctrl", "fn" }, goal.order > now.order and "right" or "left", 20000)
  return request:settle(1.5, function() return hs.spaces.activeSpaceOnScreen(screen) ~= now.id end, function(moved)
    return moved and walk(request, goal, screen) or stuck()
  end)
end

function spaces.go(data, request)
  local goal = find(function(space) return space.id == data.id or data.position and space.position == data.position end)
  if goal.active then return goal end
  desktop.needAccessibility()
  desktop.needUnlocked()
  local screen = desktop.screen(goal.screenIndex):id()
  request:blocks()
  hs.spaces.gotoSpace(goal.id)
  return request:settle(1.5, function() return hs.spaces.activeSpaceOnScreen(screen) == goal.id end, function(arrived)
    if arrived then return walk(request, goal, screen) end
    hs.spaces.closeMissionControl()
    return request:after(0.4, function() return walk(request, goal, screen) end)
  end)
end

return spaces
