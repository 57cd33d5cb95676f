local import = ...
local fail = import("fail")

local network = {}

function network.interfaces()
  local names = hs.network.interfaces() or fail("failed", "macOS did not list its network adapters.", "Try again.")
  local ipv4, ipv6 = hs.network.primaryInterfaces()
  local found = {}
  for _, name in ipairs(names) do
    local details = hs.network.interfaceDetails(name) or {}
    found[#found + 1] = {
      interface = name,
      primary = name == (ipv4 or ipv6),
      ipv4 = (details.IPv4 or {}).Addresses or {},
      ipv6 = (details.IPv6 or {}).Addresses or {},
    }
  end
  return found
end

-- Asking about an address consults only the routing table, so it neither blocks nor sends anything.
local function routable(address)
  local status = hs.network.reachability.forAddress(address):status()
  return status & hs.network.reachability.flags.reachable ~= 0
end

function network.lookUp(data, request)
  -- After a failure, the callback gets only a message.
  return request:later(hs.network.host.addressesForHostname(data.host, request:callback(function(_, addresses)
    local found = { host = data.host, addresses = addresses or {}, routable = false }
    found.resolves = #found.addresses > 0
    for _, address in ipairs(found.addresses) do found.routable = found.routable or routable(address) end
    return found
  end)))
end

local function radio()
  return hs.wifi.interfaceDetails() or fail("unsupported", "This Mac has no Wi-Fi.", "hs_network lists its adapters.")
end

-- Nil on a Mac without Wi-Fi, if `optional`.
function network.wifi(data)
  local details = (data.optional and hs.wifi.interfaceDetails or radio)()
  return details and {
    power = details.power,
    interface = details.interface,
    network = details.ssid,
    signal_dbm = details.rssi ~= 0 and details.rssi or nil,
  }
end

-- A plain scan would block for seconds. After a failure, the callback gets a message instead of a list.
function network.scan(_, request)
  return request:later(hs.wifi.backgroundScan(request:callback(function(networks)
    if type(networks) ~= "table" then return false end
    local found = {}
    for index, each in ipairs(networks) do found[index] = { network = each.ssid, signal_dbm = each.rssi } end
    return found
  end)))
end

function network.wifiOn(_, request)
  if not radio().power then hs.wifi.setPower(true) end
  return request:settle(3, function() return radio().power end, function(settled)
    if not settled then fail("failed", "Wi-Fi did not turn on.", "macOS may require an administrator for that.") end
    return { power = true }
  end)
end

function network.wifiOff(_, request)
  radio()
  request:afterwards(1, function() assert(hs.wifi.setPower(false)) end)
end

return network
