local import = ...
local desktop, elements, fail = import("desktop"), import("elements"), import("fail")

local interface = {}

local WALK_SECONDS = 8

local function root(pid, request)
  desktop.needAccessibility()
  desktop.needUnlocked()
  request:blocks()
  local app = hs.axuielement.applicationElement(desktop.answeringApp(pid))
  local children = app and app:attributeValue("AXChildren")
  if not children then fail("failed", "The app did not describe its interface.", "It may be busy. Try again.") end
  return app, children
end

local function describe(element)
  local role = elements.role(element)
  return { role = role, label = elements.label(element, role), actions = element:actionNames() or {} }
end

-- Gives at most `most` elements in document order. Those at the top carry the addresses of their pages.
function interface.inspect(data, request)
  local found, stop = {}, hs.timer.secondsSinceEpoch() + WALK_SECONDS
  local partial, deeper = false, false
  local function visit(children, above, depth)
    for index, element in ipairs(children) do
      partial = partial or #found >= data.most or hs.timer.secondsSinceEpoch() > stop
      if partial then return end
      local item = describe(element)
      if not desktop.namesGateway(item.label) then
        item.path, found[#found + 1] = above .. "/" .. index, item
        if depth == 1 and item.role ~= "AXMenuBar" then item.addresses = elements.addresses(element) end
        local below = elements.children(element, item.role)
        if depth < data.depth then visit(below, item.path, depth + 1) else deeper = deeper or #below > 0 end
      end
    end
  end
  visit(select(2, root(data.pid, request)), "", 1)
  return { elements = found, partial = partial, deeper = deeper }
end

local function locate(data, request)
  local app, children = root(data.pid, request)
  local element, item, window
  for depth, index in ipairs(data.path) do
    element = children[index] or fail("not_found", "No element has that path.", "Inspect the app again.")
    item = describe(element)
    desktop.refuseGateway(item.label)
    -- A menu acts on its app's focused window.
    if depth == 1 then window = item.role ~= "AXMenuBar" and element or app:attributeValue("AXFocusedWindow") end
    children = elements.children(element, item.role)
  end
  item.window, item.addresses = window and elements.text(window, "AXTitle"), window and elements.addresses(window) or {}
  desktop.refuseGateway(item.window)
  item.enabled = element:attributeValue("AXEnabled") ~= false
  return item, element
end

function interface.find(data, request)
  return (locate(data, request))
end

-- `seen` is what `find` answered, and what the owner approved.
function interface.press(data, request)
  local item, element = locate(data, request)
  local seen = data.seen
  if item.role ~= seen.role or item.label ~= seen.label or item.window ~= seen.window
    or table.concat(item.addresses, " ") ~= table.concat(seen.addresses, " ") then
    fail("conflict", "The element changed, so nothing was done.", "Inspect the app again.")
  end
  local done, problem = element:performAction(data.action)
  if done == false then
    fail("outcome_unknown", "The app did not confirm the action.", "It may have opened a dialog. Inspect it again.")
  end
  if not done then fail("failed", "The app refused the action.", "Inspect the app again.", problem) end
  return { performed = data.action, role = item.role }
end

return interface
