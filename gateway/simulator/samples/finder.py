"""Disks, a selection, tags, and one item in the Trash."""

import shutil
from pathlib import Path

from gateway.simulator.events.objects import Node, install, node
from gateway.simulator.world import World


def disk(id: int, name: str, path: str, gigabytes: int, *, local: bool = True, ejectable: bool = False) -> Node:
    sizes = {"capacity": gigabytes * 10**9, "free space": gigabytes * 10**9 // 4}
    traits = {"local volume": local, "ejectable": ejectable, "startup": path == "/", "in use": False}
    return node("disk", {"id": id, "name": name, "URL": Path(path).as_uri(), **sizes, **traits})


def fill(world: World) -> None:
    trash = world.home / ".Trash"
    if world.path("finder").exists():
        shutil.rmtree(trash, ignore_errors=True)
    trash.mkdir(parents=True, exist_ok=True)
    (trash / "Sample old draft.txt").write_text("A sample file in the Trash.\n")
    install(
        world,
        "Finder",
        {"selection": ["Documents/Sample report.pdf"]},
        node("trash-object", {}),
        disk(-100, "Macintosh HD", "/", 500),
        disk(-101, "home", "/System/Volumes/Data/home", 0, local=False),
        disk(-102, "Sample Stick", "/Volumes/Sample Stick", 32, ejectable=True),
        disk(-103, "Sample Server", "/Volumes/Sample Server", 2000, local=False),
    )
    world.write("tags", {"Documents/Sample report.pdf": ["Sample work"]})
    world.write("spotlight", {"unindexed": []})
