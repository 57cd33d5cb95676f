-- What each simulated module is given: the world's documents, object types and the event loop.
local host, json = ...

local sim = { host = host, json = json, classes = {}, accessibilityTimeout = 6 }

local documents, fresh, edited = {}, {}, {}

-- A document, to look at. Keep ids between calls, never its tables: it is replaced when its file changes.
function sim.read(name)
  if not fresh[name] and not edited[name] then
    local text = host.changed(name)
    if text then documents[name] = json.decode(text) end
    fresh[name] = true
  end
  return documents[name]
end

-- A document, to change. It is saved before anything is next sent.
function sim.edit(name)
  if not edited[name] then
    host.lock(name)
    fresh[name] = nil
    edited[name] = sim.read(name)
  end
  return documents[name]
end

function sim.save()
  if not next(edited) then return end
  local saving = edited
  edited = {}
  local ok, problem = pcall(function()
    for name, document in pairs(saving) do host.save(name, json.encode(document)) end
  end)
  host.unlock()
  assert(ok, problem)
end

-- Stops all Lua for a while, as a slow call does.
function sim.block(seconds)
  sim.save()
  host.sleep(seconds)
  fresh = {}
end

function sim.find(records, field, value)
  for _, record in ipairs(records) do
    if record[field] == value then return record end
  end
end

-- Puts an accessibility question to an app. One that hangs uses up the timeout, and `waited` adds those up.
function sim.answers(pid, timeout)
  if not (sim.find(sim.read("desktop").apps, "pid", pid) or {}).hangs then return true end
  local desktop, seconds = sim.edit("desktop"), timeout or sim.accessibilityTimeout
  desktop.waited = (desktop.waited or 0) + seconds
  sim.block(seconds)
  return false
end

-- Declares an object type. Gives its table of methods, and a function that makes an object from its fields.
-- Objects with the same `key` field are equal. `collect` runs when an object is collected.
function sim.class(name, collect)
  local methods = setmetatable({}, { __index = function(_, key) sim.unmodelled(name .. ":" .. tostring(key)) end })
  local meta = { __index = methods, __gc = collect }
  function meta.__tostring(object) return name .. ": " .. tostring(rawget(object, "key") or "object") end
  function meta.__eq(a, b)
    return getmetatable(a) == getmetatable(b) and rawget(a, "key") ~= nil and rawget(a, "key") == rawget(b, "key")
  end
  local function new(fields) return setmetatable(fields, meta) end
  sim.classes[name] = { methods = methods, new = new }
  return methods, new
end

-- Makes an object of another module's type, such as sim.new("window", { key = 101 }).
function sim.new(module, fields)
  local _ = hs[module]
  return sim.classes["hs." .. module].new(fields)
end

function sim.log(line)
  host.log(os.date("%Y-%m-%d %H:%M:%S: ") .. line .. "\n")
end

-- An error in a callback goes to the console, as in Hammerspoon.
function sim.call(callback, ...)
  local ok, problem = pcall(callback, ...)
  if not ok then sim.log("*** ERROR: " .. tostring(problem)) end
  return ok
end

-- A job is { at, run }. It is dropped once nothing else refers to it, as Hammerspoon's timers are.
local jobs, kept = setmetatable({}, { __mode = "k" }), {} -- luacheck: ignore 241/kept

function sim.schedule(job, seconds)
  job.at = seconds and host.now() + seconds or false
  jobs[job] = seconds and true or nil
end

-- Something that the Mac itself does later, whoever refers to it.
function sim.after(seconds, action)
  local job = {}
  function job.run()
    kept[job] = nil
    action()
  end
  kept[job] = true
  sim.schedule(job, seconds)
end

local function earliest()
  local at = math.huge
  for job in pairs(jobs) do at = math.min(at, job.at) end
  return at
end

local function runDue(now)
  collectgarbage()
  fresh = {}
  local due = {}
  for job in pairs(jobs) do
    if job.at <= now then due[#due + 1] = job end
  end
  table.sort(due, function(a, b) return a.at < b.at end)
  for _, job in ipairs(due) do
    if job.at and job.at <= now then
      sim.schedule(job, nil)
      sim.call(job.run, job)
    end
  end
end

-- Runs what is due. Gives the seconds until more is, or nil for a reload.
function sim.turn()
  local now = host.now()
  if earliest() <= now then
    runDue(now)
    now = host.now()
  end
  sim.call(sim.save)
  if not sim.reloading then return math.max(0, math.min(earliest() - now, 60)) end
end

function sim.received(number, data)
  fresh = {}
  if data then sim.deliver(number, data) end
end

return sim
