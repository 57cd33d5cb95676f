-- A timer that nothing refers to never fires, and a repeating one stops at its first error unless told otherwise.
local sim = ...

local Timer, new = sim.class("hs.timer")

local function run(self)
  if self.repeats then self:start() end
  if not sim.call(self.callback) and not self.continues then self:stop() end
end

function Timer:start()
  sim.schedule(self, self.seconds)
  return self
end

function Timer:stop()
  sim.schedule(self, nil)
  return self
end

function Timer:running()
  return self.at ~= false
end

local timer = { secondsSinceEpoch = sim.host.now }

function timer.new(seconds, callback, continueOnError)
  assert(type(seconds) == "number" and type(callback) == "function", "a timer takes a number and a function")
  return new({
    seconds = seconds, callback = callback, continues = continueOnError == true, repeats = true, at = false, run = run,
  })
end

function timer.doEvery(seconds, callback)
  return timer.new(seconds, callback):start()
end

function timer.doAfter(seconds, callback)
  local once = timer.new(seconds, callback)
  once.repeats = false
  return once:start()
end

function timer.usleep(microseconds)
  sim.block(microseconds / 1e6)
end

return timer
