-- What the gateway itself does for the owner. No agent's action leads here.
local owner = {}

local banner

-- Each one replaces the last, and a click opens the request.
function owner.notify(data, request)
  if banner then banner:withdraw() end
  local sent = hs.notify.new(function() hs.urlevent.openURL(data.url) end, {
    title = data.title,
    informativeText = data.body,
    soundName = hs.notify.defaultNotificationSound,
    withdrawAfter = data.seconds,
  }):send()
  banner = sent
  return request:settle(1.5, function() return sent:delivered() end, function(delivered)
    return { delivered = delivered }
  end)
end

-- Without an argument, neither of these prompts.
function owner.permissions()
  return { accessibility = hs.accessibilityState(), screenRecording = hs.screenRecordingState() }
end

return owner
