local sim = ...

local capslock = {}

function capslock.get() return sim.read("input").caps_lock end

function capslock.set(state)
  if not sim.read("input").caps_lock_stuck then sim.edit("input").caps_lock = state end
  return state
end

return { capslock = capslock }
