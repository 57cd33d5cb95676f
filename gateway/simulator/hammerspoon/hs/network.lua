local sim = ...

local network = {}

function network.interfaces()
  local names = {}
  for name in pairs(sim.read("machine").interfaces) do names[#names + 1] = name end
  return names
end

function network.interfaceDetails(name)
  local details = {}
  for family, list in pairs(sim.read("machine").interfaces[name]) do details[family] = { Addresses = list } end
  return details
end

function network.primaryInterfaces() return sim.read("machine").primary_interface or false, false end

return network
