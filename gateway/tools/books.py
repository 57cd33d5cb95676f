"""Books, which cannot be scripted: its library is read from its store."""

import sqlite3
from typing import Any
from urllib.parse import quote

from gateway import clock
from gateway.agents import Tier
from gateway.tools.action import Tool
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.lists import Cursor, Limit, page
from gateway.workers.commands import Flag
from gateway.workers.databases import matching
from gateway.workers.epoch import from_apple

FOLDER = "Library/Containers/com.apple.iBooksX/Data/Documents/BKLibrary"

_BUNDLE = "com.apple.iBooksX"
# Content type 5 is a series, which holds books and is not one.
_BOOKS = """
    SELECT ZASSETID, ZTITLE, ZAUTHOR, ZREADINGPROGRESS, ZISFINISHED, ZLASTOPENDATE FROM ZBKLIBRARYASSET
    WHERE ZTITLE IS NOT NULL AND NOT coalesce(ZISHIDDEN, 0) AND ZCONTENTTYPE IS NOT 5
"""

tool = Tool("apple_books", app="Books")


@tool.action(Tier.READ)
async def library(call: Call, limit: Limit = 20, cursor: Cursor | None = None) -> object:
    """List books, by title."""
    return page(await _rows(call, f"{_BOOKS} ORDER BY ZTITLE COLLATE NOCASE, Z_PK"), limit, cursor, _book)


@tool.action(Tier.READ)
async def reading_now(call: Call, limit: Limit = 20, cursor: Cursor | None = None) -> object:
    """Books begun, latest first."""
    begun = "AND ZREADINGPROGRESS > 0 AND NOT coalesce(ZISFINISHED, 0) ORDER BY ZLASTOPENDATE DESC, Z_PK"
    return page(await _rows(call, f"{_BOOKS} {begun}"), limit, cursor, _book)


@tool.action(Tier.READ)
async def collections(call: Call, limit: Limit = 100, cursor: Cursor | None = None) -> object:
    """List collections."""
    query = """
        SELECT ZCOLLECTIONID AS id, ZTITLE AS name,
            (SELECT count(*) FROM ZBKCOLLECTIONMEMBER WHERE ZCOLLECTION = shelf.Z_PK) AS books
        FROM ZBKCOLLECTION AS shelf WHERE NOT coalesce(ZDELETEDFLAG, 0) AND NOT coalesce(ZHIDDEN, 0) ORDER BY ZSORTKEY
    """
    return page(await _rows(call, query), limit, cursor, dict)


@tool.action(Tier.CONTROL)
async def search(call: Call, query: Name) -> object:
    """Show a search in the app.

    Books gives no results back. That it follows this address is unconfirmed.
    """
    (
        await call.command("/usr/bin/open", Flag("-b"), _BUNDLE, f"itms-books://search?term={quote(query, safe='')}")
    ).check()
    return {"shown_in": "Books"}


@tool.action(Tier.CONTROL, effects=["launch_app"])
async def open_(call: Call) -> object:
    """Raise the app."""
    (await call.command("/usr/bin/open", Flag("-b"), _BUNDLE)).check()
    return {"opened": "Books"}


async def _rows(call: Call, query: str) -> list[sqlite3.Row]:
    stores = await call.files(lambda: matching(call.mac.home / FOLDER, "BKLibrary*.sqlite"))
    return await call.query(stores[-1], lambda store: store.execute(query).fetchall())


def _book(row: sqlite3.Row) -> dict[str, Any]:
    opened = row["ZLASTOPENDATE"]
    return {
        "id": row["ZASSETID"],
        "title": row["ZTITLE"],
        "author": row["ZAUTHOR"],
        "percent_read": round((row["ZREADINGPROGRESS"] or 0) * 100),
        "finished": bool(row["ZISFINISHED"]),
        "last_opened": opened and clock.iso(from_apple(opened)),
    }
