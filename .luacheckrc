std = "lua54"
max_line_length = 120
read_globals = { "hs" }
exclude_files = { ".venv" }

-- This file builds the globals that all the others read.
files["gateway/simulator/hammerspoon/boot.lua"] = { globals = { "hs", "spoon", "load", "loadfile", "print" } }
