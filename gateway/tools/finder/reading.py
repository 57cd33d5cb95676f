"""The actions that look at files."""

import mimetypes
import shutil
from pathlib import Path
from typing import Literal

from gateway import clock
from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.files import guarded, text_page, withheld
from gateway.tools.finder import FINDER, tool
from gateway.tools.finder.items import describe, located
from gateway.tools.lists import Cursor, Limit, page
from gateway.tools.paths import DOCUMENTS, IMAGES, TEXTS, Item, PathGuard, ending
from gateway.tools.paths.names import key
from gateway.tools.pictures import picture, scratch

MAX_TEXT = 16 << 20
MAX_IMAGE = 200 << 20


@tool.action(Tier.READ)
async def list_folder(
    call: Call, path: Name, sort: Literal["name", "newest"] = "name", limit: Limit = 100, cursor: Cursor | None = None
) -> object:
    """List a folder.

    What is out of reach is left out, and a link is listed as the item that it leads to.
    """

    def work(guard: PathGuard) -> object:
        folder = guard.folder(path)
        items = sorted(guard.entries(folder), key=lambda item: key(item.path.name))
        if sort == "newest":
            items.sort(key=lambda item: -item.stat.st_mtime_ns)
        return {"folder": folder.shown} | page(items, limit, cursor, describe)

    return await guarded(call, work)


@tool.action(Tier.READ)
async def desktop_files(call: Call, limit: Limit = 100, cursor: Cursor | None = None) -> object:
    """List the Desktop."""
    return await list_folder(call, "~/Desktop", "name", limit, cursor)


@tool.action(Tier.READ)
async def file_info(call: Call, path: Name) -> object:
    """Size, kind and dates."""

    def work(guard: PathGuard) -> object:
        item = guard.existing(path)
        born = getattr(item.stat, "st_birthtime", None)
        media_type = None if item.is_folder else mimetypes.guess_type(item.path)[0]
        return describe(item) | {"created": born and clock.iso(born), "media_type": media_type}

    return await guarded(call, work)


@tool.action(Tier.READ)
async def get_selection(call: Call, limit: Limit = 100, cursor: Cursor | None = None) -> object:
    """The items selected in Finder.

    `withheld` counts those that are out of reach.
    """
    selected = await call.send(FINDER.get("selection"))

    def work(guard: PathGuard) -> object:
        items = list(guard.visible(path for ref in selected if (path := located(call.mac.home, ref))))
        return page(items, limit, cursor, describe) | withheld(call, len(selected) - len(items))

    return await guarded(call, work)


@tool.action(Tier.READ)
async def read_file(call: Call, path: Name, cursor: Cursor | None = None) -> object:
    """Read a text file, or see an image.

    Text must be UTF-8 and at most 16 MB, and comes 50,000 characters at a time. An image of up to 200 MB, HEIC
    included, is scaled to at most 1,568 pixels a side.
    """
    item = await guarded(call, lambda guard: guard.file(path))
    kind = ending(item.path.name)
    if kind in DOCUMENTS - TEXTS - IMAGES:
        raise _not_text()
    if item.stat.st_size > (most := MAX_IMAGE if kind in IMAGES else MAX_TEXT):
        raise CallError("not_allowed", f"That file is larger than {most >> 20} MB.", "Ask the owner for a part of it.")
    if kind not in IMAGES:
        return describe(item) | await call.files(lambda: text_page(_text(item), cursor))
    async with scratch(call) as folder:
        return await picture(call, await call.files(lambda: _staged(item, folder / f"image{kind}")), describe(item))


def _text(item: Item) -> str:
    with item.open() as file:
        data = file.read(MAX_TEXT)
    if b"\0" in data:
        raise _not_text()
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise _not_text() from None


def _staged(item: Item, path: Path) -> Path:
    """A command that was given the item's own path would follow a link swapped in meanwhile."""
    with item.open() as source, path.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return path


def _not_text() -> CallError:
    hint = "For RTF, Word or another encoding, use apple_textedit's open and get_text."
    return CallError("invalid_arguments", "That file is neither UTF-8 text nor an image.", hint)
