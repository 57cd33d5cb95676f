"""The actions that add, move and rename files."""

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.action import Inverse
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.files import IF_SHARED, guarded, recheck, recheck_free, sharing, told
from gateway.tools.finder import FINDER, tool
from gateway.tools.finder.items import extent, facts, former_place, unchanged
from gateway.tools.finder.trash import CREATED, remember_created
from gateway.tools.paths import Destination, Item, PathGuard, ending, transfers
from gateway.tools.plan import Plan
from gateway.tools.waiting import unconfirmed
from gateway.workers.applescript import Kind

MAX_COPIED = 10 << 30
COPY_SECONDS = 300


@dataclass(frozen=True)
class _Transfer:
    """An item and its new place, resolved."""

    item: Item
    to: Destination
    facts: dict[str, str]
    warnings: list[str]

    def plan(self, summary: str, run: Callable[[], Awaitable[object]], undo: str, state: str | None = None) -> Plan:
        subjects, warned = [self.item.subject, self.to.subject], bool(self.warnings)
        return Plan(
            summary,
            self.facts,
            run,
            undo=undo,
            state=state,
            warnings=self.warnings,
            protected=warned,
            subjects=subjects,
        )


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def create_folder(call: Call, name: Name, location: Name = "~/Desktop") -> Plan:
    """Make a folder (default: on Desktop)."""
    to = await guarded(call, lambda guard: guard.new(location, name))
    warnings = await guarded(call, lambda guard: sharing(guard, to))

    async def run() -> object:
        await call.files(to.make_folder)
        await remember_created(call, to)
        return {"created": True} | told(call, path=to.shown)

    return Plan(
        "Make a folder.",
        {"New folder": to.shown},
        run,
        undo=CREATED,
        warnings=warnings,
        protected=bool(warnings),
        subjects=[to.subject],
    )


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def copy(call: Call, path: Name, destination: Name) -> Plan:
    """Copy into a folder.

    At most 10 GB at a time. The copy keeps its name, dates and tags.
    """

    def resolve(guard: PathGuard) -> _Transfer:
        transfer = _into(guard, path, destination)
        if extent(transfer.item)[1] > MAX_COPIED:
            raise CallError("not_allowed", f"That is more than {MAX_COPIED >> 30} GB.", "Copy it in parts.")
        return transfer

    transfer = await guarded(call, resolve)

    async def run() -> object:
        await call.files(lambda: transfers.copy(transfer.item, transfer.to), deadline=COPY_SECONDS)
        await remember_created(call, transfer.to)
        return {"copied": True} | told(call, path=transfer.to.shown)

    return await _plan(call, "Copy a file or folder.", transfer, run, CREATED)


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def create_alias(call: Call, path: Name, destination: Name) -> Plan:
    """Make an alias in a folder.

    It has the item's name, with " alias" added if it lies beside the item. Agents cannot follow or remove an alias.
    """

    def resolve(guard: PathGuard) -> _Transfer:
        item, folder = guard.existing(path), guard.folder(destination)
        to = guard.new(folder.path, item.path.name + " alias" * (folder.path == item.path.parent))
        return _Transfer(item, to, {"Item": item.shown, "New alias": to.shown}, sharing(guard, to))

    transfer = await guarded(call, resolve)
    item, to = transfer.item, transfer.to

    async def run() -> object:
        await recheck(call, item)
        await recheck_free(call, to)
        named = {"name": to.path.name}
        await call.send(
            FINDER.do("make", new=Kind("alias file"), at=to.path.parent, to=item.path, with_properties=named)
        )
        if not await call.files(lambda: os.path.lexists(to.path)):
            raise unconfirmed("Finder", "make the alias")
        return {"created": True} | told(call, path=to.shown)

    return transfer.plan("Make an alias.", run, "Move the alias to the Trash by hand.")


@tool.action(Tier.PROTECTED)
async def move(call: Call, path: Name, destination: Name) -> Plan:
    """Move into a folder.

    To reach another volume, copy the item and then delete it.
    """

    def resolve(guard: PathGuard) -> _Transfer:
        transfer = _into(guard, path, destination)
        if transfer.to.path.parent.stat().st_dev != transfer.item.stat.st_dev:
            raise transfers.other_volume()
        return transfer

    transfer = await guarded(call, resolve)

    async def run() -> object:
        await _relocate(call, transfer, move_back)
        return {"moved": True} | told(call, path=transfer.to.shown, was=transfer.item.shown)

    return await _plan(call, "Move a file or folder.", transfer, run, "Undo moves it back, unless it has changed.")


@tool.action(Tier.PROTECTED)
async def rename(call: Call, path: Name, new_name: Name) -> Plan:
    """Rename; include the ending."""

    def resolve(guard: PathGuard) -> _Transfer:
        item = guard.whole(path)
        to = guard.renamed(item, new_name)
        retyped = not item.is_folder and ending(new_name) != ending(item.path.name)
        warnings = ["The ending changes, which decides what happens when the file is opened."] if retyped else []
        return _Transfer(item, to, facts(item) | {"New name": new_name}, warnings)

    transfer = await guarded(call, resolve)

    async def run() -> object:
        await _relocate(call, transfer, rename_back)
        return {"renamed": True} | told(call, path=transfer.to.shown, was=transfer.item.shown)

    return await _plan(
        call, "Rename a file or folder.", transfer, run, "Undo gives it its old name, unless it has changed."
    )


@tool.inverse(like="move")
async def move_back(call: Call, path: str, was: str, mark: str) -> Plan:
    def resolve(guard: PathGuard) -> _Transfer:
        item = unchanged(guard, path, mark)
        to = former_place(guard, was, item)
        return _Transfer(item, to, facts(item) | {"To": to.shown}, sharing(guard, to))

    transfer = await guarded(call, resolve)

    async def run() -> object:
        await call.files(lambda: transfers.move(transfer.item, transfer.to))
        return {"restored": True} | told(call, path=transfer.to.shown)

    return transfer.plan("Give a file or folder its former place and name.", run, "Move it again.")


@tool.inverse(like="rename")
async def rename_back(call: Call, path: str, was: str, mark: str) -> Plan:
    return await move_back.handler(call, path, was, mark)


async def _relocate(call: Call, transfer: _Transfer, inverse: Inverse) -> None:
    item, to = transfer.item, transfer.to
    mark = await call.files(item.mark)
    await call.files(lambda: transfers.move(item, to))
    call.remember(f"Move {to.shown} back to {item.shown}.", inverse, path=to.shown, was=item.shown, mark=mark)


def _into(guard: PathGuard, path: str, destination: str) -> _Transfer:
    item, folder = guard.whole(path), guard.folder(destination)
    if folder.path.is_relative_to(item.path):
        raise CallError("invalid_arguments", "A folder cannot go inside itself.", "Choose another destination.")
    to = guard.new(folder.path, item.path.name)
    return _Transfer(item, to, facts(item) | {"To": to.shown}, sharing(guard, to))


async def _plan(call: Call, summary: str, transfer: _Transfer, run: Callable[[], Awaitable[object]], undo: str) -> Plan:
    return transfer.plan(summary, run, undo, await call.files(transfer.item.state))
