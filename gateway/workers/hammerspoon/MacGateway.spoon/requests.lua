-- Runs each request's operation, and answers it exactly once.
local import, MacGateway = ...
local json, fail = import("json"), import("fail")

local MAX_ANSWER = 32 * 1024 * 1024
local LATER = {}

-- Hammerspoon collects timers and tasks that nothing refers to. These two tables are what refers to them.
local open, followUps = {}, {} -- luacheck: ignore 241/followUps

local Request = {}
Request.__index = Request

local function describe(problem)
  if type(problem) == "table" and rawget(problem, "code") then return problem end
  return {
    code = "failed",
    message = "Hammerspoon met an unexpected error.",
    hint = "Check the Mac's state before you try again.",
    private = tostring(problem):sub(1, 2000),
  }
end

local function attempt(request, step, ...)
  local result = step(...)
  if result == LATER then return nil end
  local text = json.encode(result)
  if #text > MAX_ANSWER - 100 then fail("failed", "The answer is larger than 32 MB.", "Ask for less.") end
  return '{"id":' .. request.id .. ',"result":' .. text .. "}"
end

local function run(request, step, ...)
  if request.done then return end
  local ok, line = pcall(attempt, request, step, ...)
  if not ok then line = json.encode({ id = request.id, error = describe(line) }) end
  if not line or request.done then return end
  request.done, open[request] = true, nil
  if request.send(line) and ok and request.followUp then
    local timer
    timer = hs.timer.doAfter(request.delay, function()
      followUps[timer] = nil
      request.followUp()
    end)
    followUps[timer] = true
  end
end

local function refuseIfLate(request)
  if hs.timer.secondsSinceEpoch() > request.by then
    fail("timeout", "Hammerspoon stayed busy past the deadline, so nothing was done.", "Try again.")
  end
end

-- Return this to answer from a callback. `object`, such as a task, is kept until the answer or the deadline.
function Request:later(object)
  open[self] = open[self] or {}
  if object then table.insert(open[self], object) end
  return LATER
end

-- Makes a callback that continues the operation: what `step` returns or raises is the answer.
function Request:callback(step)
  return function(...) run(self, step, ...) end
end

-- Return this to continue with `step` after a pause.
function Request:after(seconds, step)
  return self:later(hs.timer.doAfter(seconds, self:callback(step)))
end

-- Return this to read a change back: it continues with `step(settled)` once `check()` holds or `seconds` have passed.
function Request:settle(seconds, check, step)
  local began = hs.timer.secondsSinceEpoch()
  if check() then return step(true) end
  local left = seconds - (hs.timer.secondsSinceEpoch() - began)
  if left <= 0 then return step(false) end
  return self:after(0.05, function() return self:settle(left - 0.05, check, step) end)
end

-- Runs `action` some seconds after a successful answer has been sent, for what would cut the answer off.
function Request:afterwards(seconds, action)
  refuseIfLate(self)
  self.delay, self.followUp = seconds, action
end

-- Says that Hammerspoon is busy from now until its next frame. Call it before anything that blocks.
function Request:blocks()
  self.send('{"busy":true}')
end

local operations = {}

local function find(name)
  local area, verb = tostring(name):match("^([a-z_]+)%.([A-Za-z_]+)$")
  local exists = area and hs.fs.attributes(MacGateway.spoonPath .. "operations/" .. area .. ".lua", "mode")
  local operation = exists and import("operations/" .. area)[verb]
  if not operation then
    fail("unsupported", "The installed Spoon lacks this operation.", "Ask the owner to install the Spoon again.")
  end
  operations[name] = operation
  return operation
end

local function begin(request)
  refuseIfLate(request)
  return (operations[request.op] or find(request.op))(request.data, request)
end

local requests = {}

function requests.serve(line, send)
  local request = json.decode(line)
  if not request.id then return send("{}") end
  request.send = send
  run(setmetatable(request, Request), begin, request)
end

-- Lets go of requests for which the gateway has stopped waiting.
function requests.sweep()
  for request in pairs(open) do
    if hs.timer.secondsSinceEpoch() > request.by then request.done, open[request] = true, nil end
  end
end

return requests
