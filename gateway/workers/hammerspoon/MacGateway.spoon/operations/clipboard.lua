local import = ...
local fail = import("fail")

local clipboard = {}

-- The marks that password managers put on what they copy, from nspasteboard.org.
local CONCEALED = {
  ["org.nspasteboard.ConcealedType"] = true,
  ["org.nspasteboard.TransientType"] = true,
  ["com.agilebits.onepassword"] = true,
}

local function types()
  local found, seen = {}, {}
  for _, item in ipairs(hs.pasteboard.allContentTypes()) do
    for _, kind in ipairs(item) do
      if not seen[kind] then seen[kind], found[#found + 1] = true, kind end
    end
  end
  return found
end

function clipboard.get(data)
  local version = hs.pasteboard.changeCount()
  local text, kinds = hs.pasteboard.getContents(), types()
  for _, kind in ipairs(kinds) do
    if CONCEALED[kind] then
      fail("not_allowed", "The clipboard holds something concealed, such as a password.", "Only the owner can use it.")
    end
  end
  if hs.pasteboard.changeCount() ~= version then fail("conflict", "The clipboard changed meanwhile.", "Try again.") end
  local cut = text and utf8.offset(text, data.most + 1)
  local partial = cut ~= nil and cut <= #text
  return { text = partial and text:sub(1, cut - 1) or text, partial = partial, types = kinds, version = version }
end

function clipboard.set(data)
  if not hs.pasteboard.setContents(data.text) or hs.pasteboard.getContents() ~= data.text then
    fail("failed", "The clipboard did not take the text.", "Try again.")
  end
  return { characters = utf8.len(data.text) }
end

function clipboard.clear()
  hs.pasteboard.clearContents()
  if #types() > 0 then fail("failed", "The clipboard is not empty.", "Try again.") end
  return { cleared = true }
end

return clipboard
