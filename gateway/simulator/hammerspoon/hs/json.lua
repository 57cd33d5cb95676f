-- With Hammerspoon's losses: NUL is rewritten, nulls vanish, equal tables are shared, and failure gives nil.
local sim = ...

local json = {}

function json.encode(value)
  assert(type(value) == "table", "hs.json.encode takes a table")
  local ok, text = pcall(sim.json.encode, value)
  if not ok then return nil end
  return (text:gsub("\\(.)(%x?%x?%x?%x?)", function(mark, code)
    if mark == "u" and code == "0000" then return "\u{2205}" end
  end))
end

local function lossy(value, seen)
  if value == sim.json.null then return nil end
  if type(value) ~= "table" then return value end
  local text = sim.json.encode(value)
  if not seen[text] then
    local copy = {}
    for key, item in pairs(value) do copy[type(key) == "string" and key or #copy + 1] = lossy(item, seen) end
    seen[text] = copy
  end
  return seen[text]
end

function json.decode(text)
  local ok, value = pcall(sim.json.decode, text)
  if not ok then return nil end
  return lossy(value, {})
end

return json
