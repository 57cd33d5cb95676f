-- A client of the gateway's socket. As in Hammerspoon, nothing reports a failed connect or a disconnect,
-- each read gives one callback, and a socket that nothing refers to is closed.
local sim = ...
local host = sim.host

local open = setmetatable({}, { __mode = "v" })

local function close(self)
  if self.number then
    open[self.number] = nil
    host.close(self.number)
  end
  self.number = false
  return self
end

-- Lua's registry holds the callbacks, so one that refers to its own socket keeps that for ever.
local registry = {} -- luacheck: ignore 241/registry

local Socket, new = sim.class("hs.socket", function(self)
  registry[self.callbacks] = nil
  close(self)
end)
Socket.disconnect = close

local function drain(self)
  self.draining = true
  while self.reads[1] and not sim.reloading do
    local _, last = self.buffer:find(self.reads[1], self.from, true)
    if not last then break end
    local data = self.buffer:sub(self.from, last)
    self.from = last + 1
    table.remove(self.reads, 1)
    sim.call(self.callbacks.read, data, -1)
  end
  self.draining = false
end

function sim.deliver(number, data)
  local self = open[number]
  if not self then return end
  if data == "" then
    close(self)
    return
  end
  self.buffer, self.from = self.buffer:sub(self.from) .. data, 1
  drain(self)
end

function Socket:connect(path, callback)
  if type(callback) == "number" then sim.unmodelled("A TCP connection") end
  self.callbacks.connect = callback
  -- The path is parsed as a URL, and cut to fit a socket address.
  self.number = not path:find("[^%w/._~-]") and host.connect(path:sub(1, 103)) or false
  if self.number then
    open[self.number] = self
    if callback then sim.after(0, callback) end
  end
  return self
end

function Socket:connected()
  return self.number ~= false
end

function Socket:setTimeout(seconds)
  if seconds >= 0 then sim.unmodelled("A socket timeout") end
  return self
end

function Socket:read(delimiter)
  if type(delimiter) ~= "string" then sim.unmodelled("Reading by length") end
  table.insert(self.reads, delimiter)
  if not self.draining and self.from <= #self.buffer then sim.after(0, function() drain(self) end) end
  return self
end

function Socket:write(data)
  sim.save()
  if self.number then host.send(self.number, data) end
  return self
end

local socket = {}

function socket.new(callback)
  local callbacks = { read = callback }
  registry[callbacks] = true
  return new({ callbacks = callbacks, number = false, reads = {}, buffer = "", from = 1, draining = false })
end

return socket
