-- Speech goes through say(1). hs.speech puts an old prefix before every voice's id, which today's voices lack,
-- and it aborts Hammerspoon if it is speaking at a reload.
local import = ...
local fail = import("fail")

local MAX_WAITING = 20

local speech = {}
local speaker, waiting = nil, {}

local function start(data, ended)
  local arguments = {}
  if data.voice then arguments = { "-v", data.voice } end
  if data.rate then table.move({ "-r", tostring(data.rate) }, 1, 2, #arguments + 1, arguments) end
  local task
  task = hs.task.new("/usr/bin/say", function(status)
    local current = speaker == task
    if current then speaker = nil end
    while not speaker and waiting[1] do start(table.remove(waiting, 1)) end
    if ended then ended(status == 0 or not current) end
  end, arguments)
  -- On standard input, the text can never be an option.
  speaker = task and task:setInput(data.text):start() or nil
  return speaker
end

function speech.say(data, request)
  if speaker then
    if #waiting >= MAX_WAITING then
      fail("conflict", "Too much is already waiting to be spoken.", "Wait, or use apple_tts.stop.")
    end
    waiting[#waiting + 1] = data
    return { state = "waiting", ahead = #waiting }
  end
  local function answer(ok)
    if not ok then fail("failed", "macOS could not speak.", "Check its speaker, or try another voice.") end
    return { state = speaker and "speaking" or "finished" }
  end
  if not start(data, request:callback(answer)) then return answer(false) end
  -- Long enough to catch a say that gives up at once.
  return request:after(0.1, function() return answer(true) end)
end

function speech.stop()
  local stopped = #waiting + (speaker and 1 or 0)
  if speaker then speaker:terminate() end
  speaker, waiting = nil, {}
  return { stopped = stopped }
end

return speech
