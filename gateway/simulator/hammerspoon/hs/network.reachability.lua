local sim = ...

local Reachability, new = sim.class("hs.network.reachability")
local reachability = { flags = { reachable = 2 } }

function Reachability.status() return sim.read("machine").primary_interface and reachability.flags.reachable or 0 end

function reachability.forAddress(address) return new({ key = address }) end

return reachability
