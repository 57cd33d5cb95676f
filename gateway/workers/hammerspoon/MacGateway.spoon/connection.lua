-- Keeps a connection to the gateway. hs.socket reports neither a failed connect nor a disconnect, so this polls.
local import, MacGateway = ...
local json, requests = import("json"), import("requests")

local TICK = 0.25
-- Silence is counted in ticks, so that time spent asleep or in a blocking call does not count.
local SILENT_TICKS = 40

local connection = {}
local socket, timer, silent

local function hangUp()
  if socket then socket:disconnect() end
  socket = nil
end

local function dial(path)
  -- The path may be a link to a short one in a temporary folder, which another user must not be able to stand in for.
  local real = hs.fs.pathToAbsolute(path)
  if not real or hs.fs.attributes(real, "uid") ~= hs.fs.attributes(hs.configdir, "uid") then return end

  local mine
  local function send(line)
    if socket ~= mine then return false end
    mine:write(line .. "\n")
    return true
  end
  mine = hs.socket.new(function(line)
    if socket ~= mine then return end
    mine:read("\n")
    silent = 0
    local ok, problem = pcall(requests.serve, line, send)
    if not ok then print("MacGateway: " .. tostring(problem)) end
  end)
  socket, silent = mine, 0
  mine:setTimeout(-1)
  mine:connect(real, function()
    if send(json.encode({ hello = MacGateway.version })) then mine:read("\n") end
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
