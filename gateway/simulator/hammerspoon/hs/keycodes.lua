-- The keys of a US keyboard. Their codes are not the real ones.
local map, code = {}, 0

local NAMES = [=[a b c d e f g h i j k l m n o p q r s t u v w x y z 0 1 2 3 4 5 6 7 8 9 ` = - ] [ ' ; \ , / .
  f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 return tab space delete escape help home pageup forwarddelete end pagedown
  left right down up padenter]=]
for name in NAMES:gmatch("%S+") do
  code = code + 1
  map[name] = code
end

-- Its own metatable keeps an unknown key nil.
return { map = setmetatable(map, {}) }
