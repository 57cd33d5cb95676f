-- Names are looked up in the document's `hosts`, never on a network. Each is added to `looked_up`.
local sim = ...

local host = {}

function host.addressesForHostname(name, callback)
  if not callback then sim.unmodelled("A blocking look-up") end
  table.insert(sim.edit("machine").looked_up, name)
  return hs.timer.doAfter(0, function()
    local addresses = sim.read("machine").hosts[name]
    if addresses then callback("addresses", addresses) else callback("resolution error:kCFStreamErrorDomainNetDB") end
  end)
end

return host
