local import, MacGateway = ...
local json, fail = import("json"), import("fail")

local hammerspoon = {}

function hammerspoon.health()
  return {
    version = hs.processInfo.version,
    screens = #hs.screen.allScreens(),
    accessibility = hs.accessibilityState(),
    evalAllowed = MacGateway.allowEval,
  }
end

function hammerspoon.reference()
  return hs.docstrings_json_file
end

local function consoleLines()
  local lines = {}
  for line in hs.console.getConsole():gmatch("[^\n]+") do lines[#lines + 1] = line end
  return lines
end

function hammerspoon.console(data)
  local lines = consoleLines()
  return { lines = table.move(lines, math.max(1, #lines - data.lines + 1), #lines, 1, {}), total = #lines }
end

-- Tells this Lua state from the one after a reload.
local LIFE = hs.timer.secondsSinceEpoch()

function hammerspoon.reload(_, request)
  local compiled, problem = loadfile(hs.configdir .. "/init.lua")
  if not compiled then
    fail("failed", "init.lua does not compile, so Hammerspoon was not reloaded.", "Ask the owner to mend it.", problem)
  end
  request:afterwards(0.05, hs.reload)
  return LIFE
end

-- Hammerspoon tells only its console how init.lua ended, and earlier runs are still there.
function hammerspoon.loaded()
  local lines, outcome = consoleLines(), { life = LIFE }
  for index = #lines, 1, -1 do
    local line = lines[index]:gsub("^[%d%- :]+: ", "")
    if line == "-- Done." then return { life = LIFE, done = true } end
    if line:find("^%-%- Loading .*init%.lua$") then break end
    if line:find("^%*%*%* ERROR") then outcome.error = table.concat(lines, "\n", index, math.min(#lines, index + 9)) end
  end
  return outcome
end

-- Any Lua value as data. What JSON cannot hold becomes its description.
local function plain(value, parents, depth)
  local kind = type(value)
  if value == nil then return json.null end
  if kind == "string" or kind == "boolean" or (kind == "number" and value - value == 0) then return value end
  local meta = getmetatable(value)
  if kind ~= "table" or parents[value] or depth > 32 or (type(meta) == "table" and meta.__tostring) then
    return tostring(value)
  end
  local count = 0
  for _ in pairs(value) do count = count + 1 end
  local isList = true
  for index = 1, count do isList = isList and rawget(value, index) ~= nil end
  local copy = {}
  parents[value] = true
  for key, item in pairs(value) do copy[isList and key or tostring(key)] = plain(item, parents, depth + 1) end
  parents[value] = nil
  return copy
end

local function results(...)
  local values = table.pack(...)
  if values.n <= 1 then return plain(values[1], {}, 0) end
  local list = {}
  for index = 1, values.n do list[index] = plain(values[index], {}, 0) end
  return list
end

function hammerspoon.eval(data, request)
  -- Any process of this user can pose as the gateway, and would gain Hammerspoon's permissions.
  if not MacGateway.allowEval then
    fail("not_allowed", "Hammerspoon's own configuration does not allow running Lua.",
      "The owner can add allowEval = true to spoon.MacGateway:start({ ... }) in ~/.hammerspoon/init.lua, and reload.")
  end
  local printed = {}
  local function capture(...)
    local words = table.pack(...)
    for index = 1, words.n do words[index] = tostring(words[index]) end
    if not request.done then printed[#printed + 1] = table.concat(words, "\t") end
  end
  local globals = setmetatable({ print = capture }, { __index = _G, __newindex = _G })
  local chunk, problem = load("return " .. data.code, "=code", "t", globals)
  if not chunk then chunk, problem = load(data.code, "=code", "t", globals) end
  if not chunk then fail("invalid_arguments", "The code is not valid Lua: " .. problem, "Nothing was run.") end

  -- A hook can end a loop in Lua, though not a call that blocks. On a coroutine it touches no other code.
  local thread = coroutine.create(function() return results(chunk()) end)
  local limit, stopped = hs.timer.secondsSinceEpoch() + data.seconds, false
  debug.sethook(thread, function()
    if hs.timer.secondsSinceEpoch() <= limit then return end
    stopped = true
    -- From here each instruction raises, so that the code's own pcall cannot carry on.
    debug.sethook(thread, function() error("out of time", 0) end, "", 1)
    error("out of time", 0)
  end, "", 10000)
  request:blocks()
  local ok, value = coroutine.resume(thread)
  local partly = "What it did until then stays done."
  if stopped then fail("timeout", "The code ran out of time and was stopped.", partly) end
  if not ok then fail("failed", "The code raised an error.", partly, tostring(value)) end
  if coroutine.status(thread) ~= "dead" then fail("failed", "The code yielded instead of returning.", partly) end
  return { value = value, printed = printed }
end

return hammerspoon
