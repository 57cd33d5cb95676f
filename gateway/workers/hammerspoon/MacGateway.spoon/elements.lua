-- Reading accessibility elements, without ever giving out what a field holds.
local import = ...
local patience = import("patience")

local elements = {}

local FIELDS = {
  AXTextField = true, AXTextArea = true, AXComboBox = true, AXSecureTextField = true, AXDateField = true,
}

function elements.text(element, attribute)
  local value = patience.attribute(element, attribute)
  if type(value) == "table" then value = value.url end
  return type(value) == "string" and value ~= "" and value or nil
end

function elements.role(element)
  return elements.text(element, "AXRole") or "AXUnknown"
end

function elements.label(element, role)
  local label = elements.text(element, "AXTitle") or elements.text(element, "AXDescription")
  if not FIELDS[role] then return label end
  -- Some apps name a field after its contents.
  local contents = label and elements.text(element, "AXValue")
  if contents and (label:find(contents, 1, true) or contents:find(label, 1, true)) then label = nil end
  return label or elements.text(element, "AXPlaceholderValue")
end

-- A field's children spell out its contents, so it has none here.
function elements.children(element, role)
  return not FIELDS[role] and patience.attribute(element, "AXChildren") or {}
end

local LISTS = { AXTable = true, AXOutline = true, AXList = true, AXBrowser = true, AXToolbar = true }

-- The addresses of the pages in a window, for the gateway to look for its own among.
function elements.addresses(window)
  local found, queue = { elements.text(window, "AXDocument") }, { window }
  for index, element in ipairs(queue) do
    if index > 300 then break end
    local role = elements.role(element)
    if role == "AXWebArea" then
      found[#found + 1] = elements.text(element, "AXURL")
    elseif not LISTS[role] then
      for _, child in ipairs(elements.children(element, role)) do queue[#queue + 1] = child end
    end
  end
  return found
end

return elements
