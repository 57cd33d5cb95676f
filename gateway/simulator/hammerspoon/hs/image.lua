-- A snapshot: white windows on grey wallpaper, as a real PNG or JPEG. With `bytes_per_pixel` on the desktop, a JPEG
-- is padded to the size that a detailed screen would give.
local sim = ...

local Image, new = sim.class("hs.image")

local WALLPAPER, WINDOW = 96, 255

-- A snapshot's size is in pixels, not points.
function Image:size()
  return rawget(self, "resized") or { w = self.area.w * self.scale, h = self.area.h * self.scale }
end

function Image:setSize(size, absolute)
  if not absolute then sim.unmodelled("hs.image:setSize without `absolute`") end
  return new({ area = self.area, scale = self.scale, only = self.only, resized = size })
end

-- Each row of a grid over the image, as `encode` makes it from the row's list of whether a window is there.
local function rows(self, across, down, encode)
  local area, frames, made, all = self.area, {}, {}, {}
  for _, window in ipairs(sim.read("desktop").windows) do
    local visible = sim.new("window", { key = window.id }):isVisible()
    if self.only == window.id or not self.only and visible then frames[#frames + 1] = window.frame end
  end
  for row = 1, down do
    local y, crossed, key = area.y + (row - 0.5) * area.h / down, {}, ""
    for index, frame in ipairs(frames) do
      if y >= frame.y and y < frame.y + frame.h then crossed[#crossed + 1], key = frame, key .. index .. " " end
    end
    if not made[key] then
      local cells = {}
      for column = 1, across do
        local x = area.x + (column - 0.5) * area.w / across
        cells[column] = false
        for _, frame in ipairs(crossed) do cells[column] = cells[column] or x >= frame.x and x < frame.x + frame.w end
      end
      made[key] = encode(cells)
    end
    all[row] = made[key]
  end
  return table.concat(all)
end

local function bytes(bits, filler)
  return ((bits .. filler:rep(-#bits % 8)):gsub("........", function(byte) return string.char(tonumber(byte, 2)) end))
end

local function binary(number, width)
  local bits = ""
  for shift = width - 1, 0, -1 do bits = bits .. (number >> shift & 1) end
  return bits
end

local CRC = {}
for byte = 0, 255 do
  local value = byte
  for _ = 1, 8 do value = value >> 1 ~ (value & 1) * 0xEDB88320 end
  CRC[byte] = value
end

local function chunk(body)
  local crc = 0xFFFFFFFF
  for at = 1, #body do crc = CRC[(crc ~ body:byte(at)) & 255] ~ crc >> 8 end
  return (">I4"):pack(#body - 4) .. body .. (">I4"):pack(crc ~ 0xFFFFFFFF)
end

-- One bit a pixel, in uncompressed blocks.
local function png(self, w, h)
  local pixels = rows(self, w, h, function(cells)
    for index, cell in ipairs(cells) do cells[index] = cell and "1" or "0" end
    return "\0" .. bytes(table.concat(cells), "0")
  end)
  local blocks, low, high = { "IDAT\x78\1" }, 1, 0
  for at = 1, #pixels, 65535 do
    local block = pixels:sub(at, at + 65534)
    blocks[#blocks + 1] = ("<BI2I2"):pack(at + #block > #pixels and 1 or 0, #block, #block ~ 0xFFFF) .. block
  end
  for at = 1, #pixels do
    low = (low + pixels:byte(at)) % 65521
    high = (high + low) % 65521
  end
  return "\x89PNG\r\n\26\n" .. chunk("IHDR" .. (">I4I4BBBBB"):pack(w, h, 1, 3, 0, 0, 0))
    .. chunk("PLTE" .. string.char(WALLPAPER):rep(3) .. string.char(WINDOW):rep(3))
    .. chunk(table.concat(blocks) .. (">I2I2"):pack(high, low)) .. chunk("IEND")
end

local function segment(marker, body) return (">BBI2"):pack(0xFF, marker, #body + 2) .. body end

-- Grey blocks of one shade each. Every row of blocks ends in a restart marker, so that equal rows have equal bytes.
local function jpeg(self, w, h)
  local across, restart = (w + 7) // 8, -1
  local scan = rows(self, across, (h + 7) // 8, function(cells)
    local before = 128
    for index, cell in ipairs(cells) do
      local shade = cell and WINDOW or WALLPAPER
      local change, width = shade - before, 0
      while math.abs(change) >> width > 0 do width = width + 1 end
      cells[index], before = binary(width, 4) .. binary(change < 0 and change - 1 or change, width) .. "0", shade
    end
    return bytes(table.concat(cells), "1"):gsub("\xFF", "\xFF\0") .. "\xFF\xD0"
  end):sub(1, -3):gsub("\xFF\xD0", function()
    restart = (restart + 1) % 8
    return string.char(0xFF, 0xD0 + restart)
  end)
  local padding = math.floor(w * h * (sim.read("desktop").bytes_per_pixel or 0) / 10000)
  return "\xFF\xD8" .. segment(0xE0, "JFIF\0\1\1\0\0\1\0\1\0\0") .. segment(0xFE, (" "):rep(10000)):rep(padding)
    .. segment(0xDB, "\0" .. ("\8"):rep(64)) .. segment(0xC0, (">BI2I2BBBB"):pack(8, h, w, 1, 1, 0x11, 0))
    .. segment(0xC4, "\0\0\0\0\9" .. ("\0"):rep(12) .. "\0\1\2\3\4\5\6\7\8")
    .. segment(0xC4, "\16\1" .. ("\0"):rep(16)) .. segment(0xDD, (">I2"):pack(across))
    .. segment(0xDA, "\1\1\0\0\63\0") .. scan .. "\xFF\xD9"
end

local DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

local function base64(data)
  local spare = -#data % 3
  local groups = setmetatable({}, {
    __index = function(known, group)
      local number = (">I3"):unpack(group)
      local function digit(shift) return DIGITS:byte((number >> shift & 63) + 1) end
      known[group] = string.char(digit(18), digit(12), digit(6), digit(0))
      return known[group]
    end,
  })
  return (data .. ("\0"):rep(spare)):gsub("...", groups):sub(1, -spare - 1) .. ("="):rep(spare)
end

-- Unless `inPixels`, the image is drawn as on a Retina screen.
function Image:encodeAsURLString(inPixels, kind)
  local size, factor = self:size(), inPixels and 1 or 2
  local encode = ({ PNG = png, JPEG = jpeg })[kind] or sim.unmodelled("The image type " .. tostring(kind))
  local data = encode(self, math.floor(size.w * factor), math.floor(size.h * factor))
  return ("data:image/%s;base64,"):format(kind:lower()) .. base64(data)
end

return {}
