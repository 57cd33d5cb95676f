local sim = ...

local function vmStat()
  local counts = {}
  for name, count in pairs(sim.read("machine").memory) do counts[name] = count end
  return counts
end

return {
  localizedName = function() return sim.read("machine").name end,
  operatingSystemVersion = function() return { major = 15, minor = 7, patch = 1 } end,
  operatingSystemVersionString = function() return "Version 15.7.1 (Build 24G231)" end,
  vmStat = vmStat,
  idleTime = function() return sim.read("machine").idle_seconds end,
  thermalState = function() return "nominal" end,
}
