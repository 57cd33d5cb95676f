-- An app's children are its windows, then its menu bar. The document `interface` has what is inside them, by window id
-- or app name, as tables of attributes. One may also have `actions`, `slow` (it acts but does not answer in time)
-- and `opens` (the window that pressing it adds).
local sim = ...

local Element, new = sim.class("hs.axuielement")

local function ofWindow(window)
  local inside = sim.read("interface").windows[tostring(window:id())] or {}
  return { AXRole = "AXWindow", AXTitle = window:title(), AXChildren = inside, actions = { "AXRaise" } }
end

function Element:setTimeout(seconds)
  self.timeout = seconds
  return self
end

function Element:attributeValue(name)
  if rawget(self, "pid") and not sim.answers(self.pid, rawget(self, "timeout")) then return nil, "Messaging failed" end
  local value = self.attributes[name]
  if value == nil then return nil, "Attribute is not supported by target" end
  if name == "AXURL" then return { url = value, __luaSkinType = "NSURL" } end
  if name == "AXFocusedWindow" then return new({ attributes = value }) end
  if name ~= "AXChildren" then return value end
  local children = {}
  for index, child in ipairs(value) do children[index] = new({ attributes = child }) end
  return children
end

function Element:actionNames() return self.attributes.actions or {} end

function Element:performAction(action)
  local label = self.attributes.AXTitle or self.attributes.AXDescription
  table.insert(sim.edit("interface").performed, { action = action, label = label })
  local opens = self.attributes.opens
  if opens then
    local windows = sim.edit("desktop").windows
    table.insert(windows, 1, { id = 1000 + #windows, pid = opens.pid, title = opens.title, frame = opens.frame })
  end
  return not self.attributes.slow and self
end

local axuielement = {}

function axuielement.windowElement(window) return new({ attributes = ofWindow(window) }) end

function axuielement.applicationElement(app)
  local asked = {}
  function asked.AXRole() return "AXApplication" end
  function asked.AXFocusedWindow()
    local focused = app:focusedWindow()
    return focused and ofWindow(focused)
  end
  function asked.AXChildren()
    local children = {}
    for index, window in ipairs(app:allWindows()) do children[index] = ofWindow(window) end
    table.insert(children, { AXRole = "AXMenuBar", AXChildren = sim.read("interface").menus[app:name()] or {} })
    return hs.accessibilityState() and children or nil
  end
  local attributes = setmetatable({}, { __index = function(_, name) return asked[name] and asked[name]() end })
  return new({ pid = app:pid(), attributes = attributes })
end

return axuielement
