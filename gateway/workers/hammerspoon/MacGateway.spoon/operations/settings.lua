-- Each agent's values are one JSON text under one preference, so no key of theirs ever names a preference.
local import = ...
local json, fail = import("json"), import("fail")

local MAX_KEYS, MAX_BYTES = 100, 64000

local settings = {}

local function preference(data) return "MacGateway.agent." .. data.agent end

local function values(data) return json.decode(hs.settings.get(preference(data)) or "{}") end

local function store(data, text)
  local all = values(data)
  all[data.key] = text
  local encoded = json.encode(all)
  if #encoded > MAX_BYTES then fail("conflict", "Your values would exceed 64 kB, the limit.", "Delete one first.") end
  hs.settings.set(preference(data), encoded)
  if hs.settings.get(preference(data)) ~= encoded then fail("failed", "The change was not kept.", "Try again.") end
end

function settings.list(data)
  local keys = {}
  for key in pairs(values(data)) do keys[#keys + 1] = key end
  return keys
end

function settings.get(data)
  return values(data)[data.key] or fail("not_found", "You keep no value under that key.", "List your keys.")
end

function settings.set(data)
  if not values(data)[data.key] and #settings.list(data) >= MAX_KEYS then
    fail("conflict", "You already keep " .. MAX_KEYS .. " values, which is the limit.", "Delete one first.")
  end
  store(data, data.text)
end

function settings.delete(data)
  settings.get(data)
  store(data, nil)
end

return settings
