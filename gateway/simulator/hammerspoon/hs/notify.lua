-- Each one sent is added to `banners` in the document `notices`. Setting `clicked` on its record clicks it.
local sim = ...

local Notification, new = sim.class("hs.notify")
local notify = {
  defaultNotificationSound = "NSUserNotificationDefaultSoundName",
  activationTypes = { none = 0, contentsClicked = 1, actionButtonClicked = 2 },
}

local ATTRIBUTES = {
  "title", "subTitle", "informativeText", "soundName", "withdrawAfter", "autoWithdraw", "alwaysPresent",
  "hasActionButton", "actionButtonTitle",
}
local made = 0

local function record(self) return sim.find(sim.read("notices").banners, "id", self.key) end

function Notification:delivered() return record(self) ~= nil end

function Notification:presented() return self:delivered() and not sim.read("notices").do_not_disturb end

function Notification:activationType() return self.activation end

function Notification:withdraw()
  if record(self) then sim.find(sim.edit("notices").banners, "id", self.key).withdrawn = true end
  return self
end

local function watch(self)
  local banner = record(self)
  if not banner or banner.withdrawn then return end
  if not banner.clicked then return sim.after(0.1, function() watch(self) end) end
  self.activation = notify.activationTypes.contentsClicked
  if banner.autoWithdraw ~= false then self:withdraw() end
  self.callback(self)
end

function Notification:send()
  if sim.read("notices").refused then return self end
  table.insert(sim.edit("notices").banners, self.banner)
  if self.banner.withdrawAfter > 0 then sim.after(self.banner.withdrawAfter, function() self:withdraw() end) end
  if self.callback then watch(self) end
  return self
end

-- As in Hammerspoon, it is withdrawn after five seconds unless told otherwise.
function notify.new(callback, attributes)
  if type(callback) == "table" then callback, attributes = nil, callback end
  made = made + 1
  local banner = { id = ("%.6f-%d"):format(sim.host.now(), made), title = "Notification", withdrawAfter = 5 }
  for _, name in ipairs(ATTRIBUTES) do
    if attributes and attributes[name] ~= nil then banner[name] = attributes[name] end
  end
  return new({ key = banner.id, banner = banner, callback = callback or false, activation = 0 })
end

return notify
