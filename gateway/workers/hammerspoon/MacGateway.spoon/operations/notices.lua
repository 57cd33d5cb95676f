local import = ...
local desktop, fail = import("desktop"), import("fail")

local notices = {}

-- An alert is centred on the screen and never wraps. Centring its lines keeps the first in sight at any width.
function notices.alert(data)
  desktop.needUnlocked()
  hs.alert.show(data.text, { textStyle = { paragraphStyle = { alignment = "center" } } }, data.seconds)
  return { shown = true }
end

function notices.banner(data, request)
  local banner = hs.notify.new({
    title = data.title,
    subTitle = data.subtitle,
    informativeText = data.text,
    soundName = data.sound == "default" and hs.notify.defaultNotificationSound or data.sound,
    withdrawAfter = data.withdrawAfter,
  }):send()
  return request:settle(1.5, function() return banner:delivered() end, function(delivered)
    if not delivered then
      fail("failed", "Notification Center did not confirm the notification.",
        "Ask the owner to allow Hammerspoon in System Settings > Notifications, or use hs_notify.")
    end
    return { delivered = true, presented = banner:presented() }
  end)
end

return notices
