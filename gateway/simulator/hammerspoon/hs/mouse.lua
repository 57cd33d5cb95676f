-- The pointer rests on the primary screen.
return { getCurrentScreen = function() return hs.screen.primaryScreen() end }
