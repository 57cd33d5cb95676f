-- On a Mac without a battery most answers are nil. The time left is -2 on mains power.
local sim = ...

local function state() return sim.read("machine").battery or {} end

return {
  percentage = function() return state().percent and state().percent + 0.0 end,
  isCharging = function() return state().charging end,
  cycles = function() return state().cycles end,
  timeRemaining = function() return (state().minutes or -2) + 0.0 end,
  powerSource = function() return state().minutes and "Battery Power" or "AC Power" end,
}
