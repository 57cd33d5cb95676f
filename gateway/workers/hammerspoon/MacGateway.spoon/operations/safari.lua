local import = ...
local desktop, fail, patience = import("desktop"), import("fail"), import("patience")

local safari = {}

local COMMAND_SHIFT = 1

local function children(element) return patience.attribute(element, "AXChildren") or {} end

-- Known by its shortcut, because its title is translated.
local function privateWindowItem(app)
  for _, bar in ipairs(children(hs.axuielement.applicationElement(app))) do
    for _, heading in ipairs(bar:attributeValue("AXRole") == "AXMenuBar" and children(bar) or {}) do
      for _, menu in ipairs(children(heading)) do
        for _, item in ipairs(children(menu)) do
          if item:attributeValue("AXMenuItemCmdChar") == "N"
            and item:attributeValue("AXMenuItemCmdModifiers") == COMMAND_SHIFT then return item end
        end
      end
    end
  end
end

function safari.privateWindow(_, request)
  desktop.needAccessibility()
  desktop.needUnlocked()
  local app = hs.application.applicationsForBundleID("com.apple.Safari")[1]
    or fail("unavailable", "Safari is not running.", "Try again.")
  request:blocks()
  local item, known = privateWindowItem(patience.need(app)), {}
  if not item or item:attributeValue("AXEnabled") == false then
    fail("failed", "Safari's menus offer no private window.", "Private browsing may be restricted. Ask the owner.")
  end
  for _, window in ipairs(app:allWindows()) do known[window:id() or 0] = true end
  app:activate()
  item:performAction("AXPress")
  local function added()
    for _, window in ipairs(app:allWindows()) do
      if not known[window:id() or 0] then return window end
    end
  end
  return request:settle(3, added, function(settled)
    if not settled then fail("outcome_unknown", "Safari shows no new window.", "Check before you try again.") end
    return { mode = "private" }
  end)
end

return safari
