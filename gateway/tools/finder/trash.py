"""The Trash. It goes through Finder, which needs no Full Disk Access for it and can put items back."""

import os
from pathlib import Path

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.files import guarded, recheck, settled, told, unconfirmed
from gateway.tools.finder import FINDER, tool
from gateway.tools.finder.disks import mounted
from gateway.tools.finder.items import facts, located
from gateway.tools.paths import Item
from gateway.tools.plan import Plan

_TRASH = FINDER.prop("trash")
_NAMED = 500


@tool.action(Tier.OBSERVE)
async def trash_count(call: Call) -> object:
    """Count the items in the Trash."""
    return {"count": await call.send(_TRASH.count("item"))}


@tool.action(Tier.PROTECTED)
async def delete(call: Call, path: Name) -> Plan:
    """Move to the Trash.

    An item on a network volume is refused, because Finder would erase it at once.
    """
    item = await guarded(call, lambda guard: guard.whole(path))
    if any(not disk.local and item.path.is_relative_to(disk.path) for disk in await mounted(call)):
        message = "That is on a network volume, which has no Trash."
        raise CallError("not_allowed", message, "Ask the owner to delete it in Finder.")
    shown, state = await call.files(lambda: (facts(item), item.state()))

    async def run() -> object:
        place = await move_to_trash(call, item)
        there = await guarded(call, lambda guard: guard.show(place) if place else None)
        return {"moved_to": "Trash"} | told(call, path=there, was=item.shown)

    return Plan("Move a file or folder to the Trash.", shown, run, undo="Choose Put Back in the Trash.", state=state)


async def move_to_trash(call: Call, item: Item) -> Path | None:
    """Where the item is now, if Finder says so. It gets another name there if its own is taken."""
    await recheck(call, item)
    trashed = await call.send(FINDER.do("delete", item.path), deadline=60)
    if not await settled(lambda: call.files(lambda: not os.path.lexists(item.path))):
        raise unconfirmed("Finder", "move the item to the Trash")
    return located(call.mac.home, trashed)


@tool.action(Tier.PROTECTED)
async def empty_trash(call: Call) -> Plan:
    """Erase the Trash for good.

    The owner is shown what it holds, and the approval is void if an item comes, goes or changes meanwhile.
    """
    rows = await call.send(_TRASH.every("item").read("name", "modification date", key="URL"), deadline=60)
    rows.sort(key=lambda row: row["URL"])
    # A line break in a name must not pass for a second item.
    names = [row["name"].replace("\n", "␊") for row in rows[:_NAMED]]
    if len(rows) > _NAMED:
        names.append(f"… and {len(rows) - _NAMED:,} more")

    async def is_empty() -> bool:
        return not await call.send(_TRASH.count("item"))

    async def run() -> object:
        # Finder answers with an error if there is nothing to erase.
        if rows:
            await call.send(_TRASH.do("empty"), deadline=300)
            if not await settled(is_empty):
                raise unconfirmed("Finder", "erase everything")
        return {"erased": len(rows)}

    return Plan(
        "Erase everything in the Trash for good.",
        {"Items": f"{len(rows):,}", "In the Trash": "\n".join(names) or "Nothing"},
        run,
        undo=None,
        state=[[row["URL"], str(row["modification date"])] for row in rows],
    )
