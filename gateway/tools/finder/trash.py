"""The Trash. It goes through Finder, which needs no Full Disk Access for it and can put items back."""

import os
from pathlib import Path

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.files import guarded, recheck, sharing, told
from gateway.tools.finder import FINDER, tool
from gateway.tools.finder.disks import mounted
from gateway.tools.finder.items import changed_since, facts, former_place, located, unchanged
from gateway.tools.paths import Destination, Item, PathGuard, transfers
from gateway.tools.plan import Plan
from gateway.tools.waiting import unconfirmed, until

_TRASH = FINDER.prop("trash")
_NAMED = 500

CREATED = "Undo moves it to the Trash, unless it has changed."


@tool.action(Tier.OBSERVE, crosses=["folder"])
async def trash_count(call: Call) -> object:
    """Count the items in the Trash."""
    return {"count": await call.send(_TRASH.count("item"))}


@tool.action(Tier.PROTECTED)
async def delete(call: Call, path: Name) -> Plan:
    """Move to the Trash.

    An item on a network volume is refused, because Finder would erase it at once.
    """
    return await _trashing(call, await guarded(call, lambda guard: guard.whole(path)))


async def remember_created(call: Call, place: Destination) -> None:
    """For every action that has just made a file or folder."""
    mark = await call.files(lambda: Item(place.path, place.shown, place.root, place.path.lstat()).mark())
    call.remember(f"Move {place.shown} to the Trash.", discard, path=place.shown, mark=mark)


@tool.inverse(like="delete")
async def discard(call: Call, path: str, mark: str) -> Plan:
    plan = await _trashing(call, await guarded(call, lambda guard: unchanged(guard, path, mark)))
    plan.undo = "Choose Put Back in the Trash."
    return plan


@tool.inverse(like="move")
async def put_back(call: Call, trashed: str, path: str, mark: str) -> Plan:
    """Finder has no command for Put Back, and its `move` could neither tell the item from a namesake nor rename it."""

    def resolve(guard: PathGuard) -> tuple[Item, Destination, list[str]]:
        place = Path(trashed)
        try:
            item = Item(place, path, place.parent, place.lstat())
        except FileNotFoundError:
            raise CallError("conflict", "The item is no longer in the Trash.", "") from None
        if item.mark() != mark:
            raise changed_since()
        to = former_place(guard, path, item)
        return item, to, sharing(guard, to)

    item, to, warnings = await guarded(call, resolve)

    async def run() -> object:
        await call.files(lambda: transfers.move(item, to))
        return {"restored": True} | told(call, path=to.shown)

    summary, shown = "Take a file or folder back out of the Trash.", await call.files(lambda: facts(item))
    return Plan(summary, shown, run, undo="Delete it again.", warnings=warnings, subjects=[to.subject])


async def _trashing(call: Call, item: Item) -> Plan:
    if any(not disk.local and item.path.is_relative_to(disk.path) for disk in await mounted(call)):
        message = "That is on a network volume, which has no Trash."
        raise CallError("not_allowed", message, "Ask the owner to delete it in Finder.")
    shown, state, mark = await call.files(lambda: (facts(item), item.state(), item.mark()))

    async def run() -> object:
        place = await move_to_trash(call, item)
        if place:
            what = f"Put {item.shown} back from the Trash."
            call.remember(what, put_back, trashed=str(place), path=item.shown, mark=mark)
        there = await guarded(call, lambda guard: guard.show(place) if place else None)
        return {"moved_to": "Trash"} | told(call, path=there, was=item.shown)

    undo = "Until the Trash is emptied, undo puts it back, as does Put Back in Finder."
    return Plan("Move a file or folder to the Trash.", shown, run, undo=undo, state=state, subjects=[item.subject])


async def move_to_trash(call: Call, item: Item) -> Path | None:
    """Where the item is now, if Finder says so. It gets another name there if its own is taken."""
    await recheck(call, item)
    trashed = await call.send(FINDER.do("delete", item.path), deadline=60)
    if not await until(2, lambda: call.files(lambda: not os.path.lexists(item.path))):
        raise unconfirmed("Finder", "move the item to the Trash")
    return located(call.mac.home, trashed)


@tool.action(Tier.PROTECTED, crosses=["folder"])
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
            if not await until(2, is_empty):
                raise unconfirmed("Finder", "erase everything")
        return {"erased": len(rows)}

    return Plan(
        "Erase everything in the Trash for good.",
        {"Items": f"{len(rows):,}", "In the Trash": "\n".join(names) or "Nothing"},
        run,
        undo=None,
        state=[[row["URL"], str(row["modification date"])] for row in rows],
    )
