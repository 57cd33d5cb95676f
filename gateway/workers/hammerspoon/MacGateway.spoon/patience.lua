-- Each accessibility question to a hung app stops all Lua for six seconds, and is then answered like "nothing there".
local import = ...
local fail = import("fail")

local patience = { SECONDS = 2 }

local function ask(element, attribute, seconds)
  local began = hs.timer.secondsSinceEpoch()
  local value = element:attributeValue(attribute)
  -- The error is the same for a process that has no interface, but then it comes at once.
  return value ~= nil or hs.timer.secondsSinceEpoch() - began < seconds * 0.9, value
end

local function hung()
  fail("failed", "The app is not responding.", "Look at its state in a moment, before you try again.")
end

-- The window server knows of a long hang without asking the app.
function patience.answers(app, seconds)
  seconds = seconds or 1
  if app:isUnresponsive() then return false end
  local element = hs.axuielement.applicationElement(app)
  if not element then return true end
  element:setTimeout(seconds)
  return (ask(element, "AXRole", seconds))
end

function patience.need(app)
  return patience.answers(app, patience.SECONDS) and app or hung()
end

function patience.attribute(element, name)
  local answered, value = ask(element, name, patience.SECONDS)
  if not answered then hung() end
  return value
end

return patience
