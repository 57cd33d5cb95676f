-- Only say(1) is modelled, and nothing is run. What it is given is added to `spoken`, and takes `speech_seconds`.
local sim = ...

local Task, new = sim.class("hs.task")

local function finish(self, status)
  if not self.running then return end
  self.running = false
  self.callback(status, "", "")
end

function Task:setInput(text)
  self.input = text
  return self
end

function Task:start()
  local machine = sim.edit("machine")
  local stuck = machine.stuck
  if not stuck then table.insert(machine.spoken, { arguments = self.arguments, text = self.input }) end
  self.running, self.place = true, #machine.spoken
  sim.after(stuck and 0 or machine.speech_seconds, function() finish(self, stuck and 1 or 0) end)
  return self
end

function Task:terminate()
  local speech = self.running and sim.edit("machine").spoken[self.place]
  if speech then speech.stopped = true end
  sim.after(0, function() finish(self, 15) end)
  return self
end

local task = {}

function task.new(program, callback, arguments)
  if program ~= "/usr/bin/say" then sim.unmodelled("Running " .. program) end
  for _, each in ipairs(arguments) do
    if type(each) ~= "string" then return nil end
  end
  return new({ callback = callback, arguments = arguments, input = "", running = false })
end

return task
