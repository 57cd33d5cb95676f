"""A simulated Hammerspoon: the shipped Spoon under real Lua, with an `hs` that acts on a `World`."""
