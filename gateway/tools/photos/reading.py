"""The actions that look at the library."""

import asyncio

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.lists import Cursor, Limit, fold, page
from gateway.tools.paths import MOVIES, ending
from gateway.tools.photos import library, tool
from gateway.tools.photos.library import PHOTOS, Row, listed, newest_first
from gateway.tools.pictures import picture, scratch


@tool.action(Tier.READ)
async def albums(call: Call, limit: Limit = 100, cursor: Cursor | None = None) -> object:
    """List albums.

    Those in folders are included. Photos does not show shared albums to scripts.
    """
    return page(await library.albums(call), limit, cursor, lambda album: {"id": album.id, "name": album.name})


@tool.action(Tier.READ)
async def count(call: Call) -> object:
    """Count photos and videos."""
    return {"count": await call.send(PHOTOS.count("media item"), deadline=library.SECONDS)}


@tool.action(Tier.READ)
async def recent(call: Call, limit: Limit = 20, cursor: Cursor | None = None) -> object:
    """List items, newest first."""
    return listed(await asyncio.to_thread(newest_first, await library.items(call, PHOTOS)), limit, cursor)


@tool.action(Tier.READ)
async def favorites(call: Call, limit: Limit = 50, cursor: Cursor | None = None) -> object:
    """List favorites."""
    return listed(newest_first(await library.items(call, PHOTOS.prop("favorites album"))), limit, cursor)


@tool.action(Tier.READ)
async def album_contents(call: Call, name: Name, limit: Limit = 50, cursor: Cursor | None = None) -> object:
    """List an album's items."""
    return listed(await library.items(call, (await library.album(call, name)).ref), limit, cursor)


@tool.action(Tier.READ)
async def search(call: Call, query: Name, limit: Limit = 50, cursor: Cursor | None = None) -> object:
    """Find by title, place or subject.

    It finds what Photos' own search field finds, and items whose file name, title or caption holds `query`.
    """
    if not (wanted := fold(query.strip())):
        raise CallError("invalid_arguments", "query is empty.", "")
    hits = {ref.key for ref in await call.send(PHOTOS.do("search", for_=query), deadline=library.SECONDS) or ()}
    rows = await library.items(call, PHOTOS, "description")

    def matches(row: Row) -> bool:
        return row["id"] in hits or any(wanted in fold(row[name] or "") for name in ("filename", "name", "description"))

    return listed(await asyncio.to_thread(lambda: newest_first(list(filter(matches, rows)))), limit, cursor)


@tool.action(Tier.READ)
async def view(call: Call, filename: Name) -> object:
    """See a photo, scaled.

    It comes as edited, at most 1,568 pixels a side.
    """
    row = await library.item(call, filename)
    if ending(row["filename"] or "") in MOVIES:
        raise CallError("invalid_arguments", "That is a video.", "Export it instead.")
    async with scratch(call) as folder:
        return await picture(call, await library.exported(call, row["id"], folder), library.brief(row))
