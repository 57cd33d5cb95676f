-- The document `clipboard` has `items`, each a table from type to contents, and a `count` of changes.
local sim = ...

local TEXT = "public.utf8-plain-text"

local pasteboard = {}

local function replace(items)
  local clipboard = sim.edit("clipboard")
  if not clipboard.stuck then clipboard.items, clipboard.count = items, clipboard.count + 1 end
  return true
end

function pasteboard.changeCount() return sim.read("clipboard").count end

function pasteboard.allContentTypes()
  local all = {}
  for index, item in ipairs(sim.read("clipboard").items) do
    all[index] = {}
    for kind in pairs(item) do table.insert(all[index], kind) end
    table.sort(all[index])
  end
  return all
end

-- As in Hammerspoon, the text ends at a NUL.
function pasteboard.getContents()
  for _, item in ipairs(sim.read("clipboard").items) do
    if item[TEXT] then return item[TEXT]:match("^[^\0]*") end
  end
end

function pasteboard.setContents(text) return replace({ { [TEXT] = text } }) end

function pasteboard.clearContents() replace({}) end

function pasteboard.writeObjects(image) return replace({ { ["public.tiff"] = image:size() } }) end

return pasteboard
