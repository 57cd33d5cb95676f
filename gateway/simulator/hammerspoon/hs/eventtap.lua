-- Keys are added to `keys` in the document `input`, with the app and window that got them.
-- Without the Accessibility permission, macOS drops them silently.
local sim = ...

local eventtap = {}

local function deliver(keys, app)
  app = app or hs.application.frontmostApplication()
  local window = app:focusedWindow()
  keys.app, keys.window = app:name(), window and window:id()
  table.insert(sim.edit("input").keys, keys)
  return keys.window
end

local function changeSpace(step)
  local desktop = sim.edit("desktop")
  local screen = desktop.screens[1]
  for index, space in ipairs(screen.spaces) do
    if space.id == screen.active_space and screen.spaces[index + step] and not desktop.no_space_shortcuts then
      screen.active_space = screen.spaces[index + step].id
      return
    end
  end
end

function eventtap.keyStroke(modifiers, key, _, app)
  assert(hs.keycodes.map[key], "Invalid key: " .. key)
  if not hs.accessibilityState() then return end
  local chord = table.concat(modifiers, "+") .. (#modifiers > 0 and "+" or "") .. key
  if not app and (chord == "ctrl+fn+left" or chord == "ctrl+fn+right") then
    return changeSpace(key == "left" and -1 or 1)
  end
  local id = deliver({ chord = chord }, app)
  -- A window's `next_title` stands for the page that Return leads to.
  local window = key == "return" and sim.find(sim.edit("desktop").windows, "id", id)
  if window and window.next_title then window.title = window.next_title end
end

function eventtap.keyStrokes(text, app)
  if hs.accessibilityState() then deliver({ text = text }, app) end
end

return eventtap
