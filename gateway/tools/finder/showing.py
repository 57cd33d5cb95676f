"""What Finder shows: windows, tags and the wallpaper."""

import os
import re
from typing import Annotated

from pydantic import Field

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.files import guarded, recheck, told
from gateway.tools.finder import tool
from gateway.tools.paths import IMAGES, Item, PathGuard, ending
from gateway.tools.plan import Plan
from gateway.workers.commands import Flag

Tag = Annotated[str, Field(min_length=1, max_length=100)]

_OPEN = "/usr/bin/open"


@tool.action(Tier.CONTROL)
async def open_folder(call: Call, path: Name) -> object:
    """Open a folder in Finder.

    Files and packages are refused. Any app can declare a new kind of package, so a folder whose name has an ending,
    such as `.xyz`, is only selected in its parent.
    """
    folder = await guarded(call, lambda guard: guard.folder(path))
    plain = not re.fullmatch(r"\.[a-z][\w-]*", ending(folder.path.name))
    how = (Flag("-b"), "com.apple.finder") if plain else (Flag("-R"),)
    (await call.command(_OPEN, *how, folder.path)).check()
    return {"shown": "opened" if plain else "selected"} | told(call, path=folder.shown)


@tool.action(Tier.CONTROL)
async def reveal(call: Call, path: Name) -> object:
    """Select an item in Finder."""
    item = await guarded(call, lambda guard: guard.existing(path))
    (await call.command(_OPEN, Flag("-R"), item.path)).check()
    return {"shown": "selected"} | told(call, path=item.shown)


@tool.action(Tier.READ)
async def tags(call: Call, path: Name) -> object:
    """An item's tags."""
    item = await guarded(call, lambda guard: guard.existing(path))
    return {"path": item.shown, "tags": sorted(await call.hs("files.tags", path=str(item.path)))}


@tool.action(Tier.WRITE)
async def set_tag(call: Call, path: Name, tag: Tag) -> Plan:
    """Add a tag, keeping the others."""
    tag = tag.strip()
    # macOS keeps a tag's colour after a line break in its name.
    if not tag or re.search(r"[\x00-\x1f\x7f]", tag):
        raise CallError("invalid_arguments", "A tag is one line of text.", "")

    def writable(guard: PathGuard) -> Item:
        # Hammerspoon uses macOS's error text, which quotes the file's name, as a format string.
        if not os.access((item := guard.existing(path)).path, os.W_OK):
            raise CallError("permission_needed", "That item is locked or read-only.", "The owner can unlock it.")
        return item

    item = await guarded(call, writable)

    async def run() -> object:
        await recheck(call, item)
        now = await call.hs("files.tag", path=str(item.path), tag=tag)
        return {"added": tag} | told(call, path=item.shown, tags=sorted(now))

    facts = {"Item": item.shown, "Tag": tag}
    return Plan(
        "Add a tag to a file or folder.",
        facts,
        run,
        undo="Remove the tag in Finder.",
        state=item.stat.st_ino,
        subjects=[item.subject],
    )


@tool.action(Tier.PROTECTED)
async def set_wallpaper(call: Call, path: Name) -> Plan:
    """Set every screen's wallpaper.

    macOS changes it only for the space that each screen is showing.
    """
    item = await guarded(call, lambda guard: guard.document(path, IMAGES))

    async def run() -> object:
        await recheck(call, item)
        return {"screens": await call.hs("files.wallpaper", url=item.path.as_uri())} | told(call, path=item.shown)

    undo = "Choose another in System Settings > Wallpaper."
    state = await call.files(item.state)
    return Plan(
        "Change the wallpaper of every screen.",
        {"Picture": item.shown},
        run,
        undo=undo,
        state=state,
        subjects=[item.subject],
    )
