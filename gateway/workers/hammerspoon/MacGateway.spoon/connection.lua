-- Keeps a connection to the gateway. hs.socket reports neither a failed connect nor a disconnect, so this polls.
local import, MacGateway = ...
local json, requests = import("json"), import("requests")

local TICK = 0.25
-- Silence is counted in ticks, so that time spent asleep or in a blocking call does not count.
local SILENT_TICKS = 40

local connection = {}
local socket, attempt, timer, silent

local function hangUp()
  if socket then socket:disconnect() end
  socket, attempt = nil, nil
end

local function dial(path)
  -- The path may be a link to a short one in a temporary folder, which another user must not be able to stand in for.
  local real = hs.fs.pathToAbsolute(path)
  if not real or hs.fs.attributes(real, "uid") ~= hs.fs.attributes(hs.configdir, "uid") then return end

  -- Hammerspoon keeps a socket's callbacks until it collects the socket, so they must not refer to it themselves.
  local mine = {}
  local function send(line)
    if attempt ~= mine then return false end
    socket:write(line .. "\n")
    return true
  end
  socket = hs.socket.new(function(line)
    if attempt ~= mine then return end
    socket:read("\n")
    silent = 0
    local ok, problem = pcall(requests.serve, line, send)
    if not ok then print("MacGateway: " .. tostring(problem)) end
  end)
  attempt, silent = mine, 0
  socket:setTimeout(-1)
  socket:connect(real, function()
    if send(json.encode({ hello = MacGateway.version })) then socket:read("\n") end
  end)
end

function connection.stop()
  if timer then timer:stop() end
  timer = nil
  hangUp()
end

function connection.start(path)
  connection.stop()
  local function tick()
    requests.sweep()
    if socket and socket:connected() and silent < SILENT_TICKS then
      silent = silent + 1
    else
      hangUp()
      dial(path)
    end
  end
  timer = hs.timer.new(TICK, tick, true):start()
  tick()
end

return connection
