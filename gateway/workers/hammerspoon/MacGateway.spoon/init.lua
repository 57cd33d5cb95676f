--- === MacGateway ===
---
--- Connects Hammerspoon to mac-gateway, and serves its named operations.

local MacGateway = { name = "MacGateway", version = "0.1.0", license = "MIT" }

local imported = {}

-- Loads one of the Spoon's files once. The file receives this function and the Spoon as `...`.
local function import(name)
  if not imported[name] then
    imported[name] = assert(loadfile(MacGateway.spoonPath .. name .. ".lua"))(import, MacGateway)
  end
  return imported[name]
end

--- MacGateway:start([options]) -> self
--- Method
--- Connects to the gateway, and again whenever the connection is lost.
---
--- Parameters:
---  * options.socket - The gateway's socket. The default is `~/.mac-gateway/hammerspoon.sock`.
---  * options.allowEval - Whether `hs_eval` may run Lua. The default is false.
function MacGateway:start(options)
  options = options or {}
  for key in pairs(options) do
    if key ~= "socket" and key ~= "allowEval" then
      error("MacGateway has no option '" .. tostring(key) .. "'. Its options are socket and allowEval.", 2)
    end
  end
  self.allowEval = options.allowEval == true
  hs.window.timeout(import("patience").SECONDS)
  import("connection").start(options.socket or "~/.mac-gateway/hammerspoon.sock")
  return self
end

--- MacGateway:stop() -> self
--- Method
--- Disconnects from the gateway.
function MacGateway:stop()
  import("connection").stop()
  return self
end

return MacGateway
