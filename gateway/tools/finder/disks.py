"""Disks, as Finder sees them."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.rules import Subject
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.finder import FINDER, tool
from gateway.tools.lists import pick
from gateway.tools.plan import Plan
from gateway.tools.waiting import until
from gateway.workers.applescript import AppError

_COLUMNS = ("name", "URL", "capacity", "free space", "local volume", "ejectable", "startup")


@dataclass(frozen=True, slots=True)
class Disk:
    id: int
    name: str
    path: Path
    capacity: int
    free: int
    local: bool
    ejectable: bool


async def mounted(call: Call) -> list[Disk]:
    disks = []
    for row in await call.send(FINDER.every("disk").read(*_COLUMNS)):
        path, local = Path(unquote(urlsplit(row["URL"] or "").path)), row["local volume"]
        # Finder also lists the system's own mounts, and does not call a server ejectable.
        if row["startup"] or not path.is_relative_to("/System"):
            ejectable = not row["startup"] and (row["ejectable"] or not local)
            sizes = int(row["capacity"] or 0), int(row["free space"] or 0)
            disks.append(Disk(row["id"], row["name"], path, *sizes, local, ejectable))
    return disks


@tool.action(Tier.OBSERVE)
async def disk_info(call: Call) -> object:
    """Disks and their free space."""
    return {
        "disks": [
            {
                "name": disk.name,
                "path": str(disk.path),
                "total_bytes": disk.capacity,
                "free_bytes": disk.free,
                "used_bytes": disk.capacity - disk.free,
                "network": not disk.local,
                "ejectable": disk.ejectable,
            }
            for disk in await mounted(call)
        ]
    }


@tool.action(Tier.PROTECTED, effects=["eject"], crosses=["folder"])
async def eject_disk(call: Call, name: Name) -> Plan:
    """Eject a disk.

    Name it by its name or its path. A disk that is in use is never forced.
    """
    disk = pick(call, "disk", name, await mounted(call), lambda d: d.name, lambda d: d.path, private=False)
    if not disk.ejectable:
        raise CallError("not_allowed", "That disk cannot be ejected.", "disk_info tells which can.")
    return _ejecting(call, "Eject a disk.", [disk], {"name": str(disk.path)})


@tool.action(Tier.PROTECTED, effects=["eject"], crosses=["folder"])
async def eject_all(call: Call) -> Plan:
    """Eject every ejectable disk.

    That includes disk images and servers.
    """
    return _ejecting(call, "Eject every ejectable disk.", [disk for disk in await mounted(call) if disk.ejectable], {})


def _ejecting(call: Call, summary: str, disks: list[Disk], pin: dict[str, object]) -> Plan:
    async def remaining() -> list[Disk]:
        ids = await call.send(FINDER.every("disk").get("id"))
        return [disk for disk in disks if disk.id in ids]

    async def all_gone() -> bool:
        return not await remaining()

    async def run() -> object:
        refused = False
        for disk in disks:
            try:
                await call.send(FINDER.every("disk").by_id(disk.id).do("eject"), deadline=60)
            except AppError as error:
                # Ejecting one volume takes the others of its device with it.
                refused |= error.code != "not_found"
        if not await until(0 if refused else 10, all_gone) and (left := await remaining()):
            names = ", ".join(repr(disk.name) for disk in left)
            message = f"Ejected {len(disks) - len(left)} of {len(disks)}. Still mounted: {names}."
            raise CallError("failed", message, "An app may be using it. Do not unplug it.")
        return {"ejected": [disk.name for disk in disks]}

    facts = {"Disks": "\n".join(f"{disk.name} ({disk.path})" for disk in disks) or "None"}
    ids, subjects = [disk.id for disk in disks], [Subject("folder", str(disk.path)) for disk in disks]
    return Plan(summary, facts, run, undo="Connect it again.", pin=pin, state=ids, subjects=subjects)
