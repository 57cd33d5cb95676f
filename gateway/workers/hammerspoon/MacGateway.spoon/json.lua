-- JSON that keeps every value as it is.
-- hs.json cannot carry the frames: it rewrites NUL, drops nulls, has no empty object and fails without raising.
local json = { null = setmetatable({}, { __name = "null" }) }

local OBJECT = {}

-- Marks a table as an object even when it is empty. Any other empty table is a list.
function json.object(fields)
  return setmetatable(fields, OBJECT)
end

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\" }
for byte = 0, 31 do ESCAPES[string.char(byte)] = ("\\u%04x"):format(byte) end

local function quote(text)
  return '"' .. text:gsub('[\0-\31"\\]', ESCAPES) .. '"'
end

local function encode(value, depth)
  local kind = type(value)
  if kind == "string" then return quote(value) end
  if kind == "boolean" or math.type(value) == "integer" then return tostring(value) end
  if kind == "number" and value - value == 0 then return ("%.17g"):format(value) end
  if value == nil or rawequal(value, json.null) then return "null" end
  local meta = getmetatable(value)
  if kind ~= "table" or (meta and meta ~= OBJECT) then error("JSON cannot hold " .. tostring(value), 0) end
  if depth > 64 then error("JSON cannot hold a table that is this deep or contains itself", 0) end

  local parts, count = {}, 0
  local isList = not meta and (value[1] ~= nil or next(value) == nil)
  for key, item in pairs(value) do
    count = count + 1
    if isList and value[count] ~= nil then
      parts[count] = encode(value[count], depth + 1)
    elseif not isList and type(key) == "string" then
      parts[count] = quote(key) .. ":" .. encode(item, depth + 1)
    else
      error("JSON cannot hold a mixed or sparse table", 0)
    end
  end
  if isList then return "[" .. table.concat(parts, ",") .. "]" end
  return "{" .. table.concat(parts, ",") .. "}"
end

-- Bytes that are not UTF-8 become U+FFFD.
function json.encode(value)
  local text = encode(value, 0)
  local parts, from = {}, 1
  while true do
    local valid, bad = utf8.len(text, from)
    if valid then return from == 1 and text or table.concat(parts) .. text:sub(from) end
    parts[#parts + 1] = text:sub(from, bad - 1) .. "\u{FFFD}"
    from = bad + 1
  end
end

local UNESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", ['"'] = '"', ["\\"] = "\\", ["/"] = "/" }
local WORDS = { ["true"] = true, ["false"] = false, null = json.null }

local function expect(found)
  return found or error("malformed JSON", 0)
end

local function unquote(text, at)
  local plain, after = text:match('^([^"\\]*)"()', at)
  if plain then return plain, after end
  local parts = {}
  while true do
    local run, mark, following = text:match('^([^"\\]*)(.)()', at)
    parts[#parts + 1] = expect(run)
    if mark == '"' then return table.concat(parts), following end
    local code = text:match("^u(%x%x%x%x)", following)
    local low = code and code:find("^[dD][89abAB]") and text:match("^\\u([dD][c-fC-F]%x%x)", following + 5)
    if low then
      parts[#parts + 1] = utf8.char(0x10000 + (tonumber(code, 16) - 0xD800) * 0x400 + tonumber(low, 16) - 0xDC00)
    else
      parts[#parts + 1] = code and utf8.char(tonumber(code, 16)) or expect(UNESCAPES[text:sub(following, following)])
    end
    at = following + (low and 11 or code and 5 or 1)
  end
end

local function decode(text, from)
  local mark, at = text:match("^%s*(.)()", from)
  if mark == '"' then return unquote(text, at) end
  if mark ~= "{" and mark ~= "[" then
    local word, after = text:match("^%s*([%w.+-]+)()", from)
    if WORDS[expect(word)] ~= nil then return WORDS[word], after end
    return expect(tonumber(word)), after
  end

  local isList = mark == "["
  local result = isList and {} or json.object({})
  local empty = text:match(isList and "^%s*]()" or "^%s*}()", at)
  if empty then return result, empty end
  repeat
    if isList then
      result[#result + 1], at = decode(text, at)
    else
      local key, value
      key, at = unquote(text, expect(text:match('^%s*"()', at)))
      value, at = decode(text, expect(text:match("^%s*:()", at)))
      if value ~= json.null then result[key] = value end
    end
    mark, at = text:match("^%s*(.)()", at)
  until mark ~= ","
  expect(mark == (isList and "]" or "}"))
  return result, at
end

-- A null field is left out, and a null in a list is `json.null`.
function json.decode(text)
  local value, at = decode(text, 1)
  expect(text:find("^%s*$", at))
  return value
end

return json
