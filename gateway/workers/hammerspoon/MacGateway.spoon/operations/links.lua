local import = ...
local fail = import("fail")

local links = {}

function links.handlers()
  return {
    browser = hs.urlevent.getDefaultHandler("http"),
    browsers = hs.urlevent.getAllHandlersForScheme("http"),
    mail = hs.urlevent.getDefaultHandler("mailto"),
  }
end

function links.open(data)
  if not hs.urlevent.openURLWithBundle(data.url, data.bundle) then
    fail("failed", "The browser did not take the URL.", "Try another browser.")
  end
end

function links.choose(data, request)
  local function chosen() return (hs.urlevent.getDefaultHandler("http") or ""):lower() == data.bundle:lower() end
  if not chosen() then hs.urlevent.setDefaultHandler("http", data.bundle) end
  return request:settle(data.seconds, chosen, function(settled)
    if not settled then
      fail("permission_needed", "macOS asks at the Mac before it changes the browser, and nobody has agreed.",
        "Ask the owner to answer its question, then read the default again.")
    end
    return links.handlers()
  end)
end

return links
