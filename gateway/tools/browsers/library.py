"""Safari's history, bookmarks and Reading List, which are read from its files."""

import asyncio
import math
import plistlib
import sqlite3
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from gateway import clock
from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name, Text
from gateway.tools.browsers import safari
from gateway.tools.browsers.browser import Safari
from gateway.tools.call import Call
from gateway.tools.hiding import is_hidden_from, openable
from gateway.tools.lists import Cursor, Limit, bad_cursor, fold, listing, page
from gateway.tools.plan import Plan
from gateway.tools.urls import host_subject
from gateway.tools.waiting import until
from gateway.workers.epoch import from_apple

_FOLDER = Path("Library/Safari")
_READING_LIST = "Reading List"
_NAMES = {"BookmarksBar": "Favorites", "BookmarksMenu": "Bookmarks Menu", "com.apple.ReadingList": _READING_LIST}
_VISITS = """
SELECT v.id, v.visit_time, v.title, i.url FROM history_visits v JOIN history_items i ON i.id = v.history_item
WHERE v.redirect_destination IS NULL AND (v.visit_time, v.id) < (?, ?) ORDER BY v.visit_time DESC, v.id DESC LIMIT ?
"""


@safari.action(Tier.READ)
async def history_recent(
    call: Call, query: Name | None = None, limit: Limit = 20, cursor: Cursor | None = None
) -> object:
    """List visits, newest first.

    `query` is part of a title or address. It covers Safari's default profile, and needs Full Disk Access.
    """
    start = _position(cursor)

    def read(db: sqlite3.Connection) -> list[sqlite3.Row]:
        found = (row for row in _visits(db, start) if _is_wanted(call, query, row["title"], row["url"]))
        return list(islice(found, limit + 1))

    rows = await call.query(call.mac.home / _FOLDER / "History.db", read)
    items = [
        {"id": id, "title": title or "", "url": url, "visited": clock.iso(from_apple(time))}
        for id, time, title, url in rows[:limit]
    ]
    last = rows[limit - 1] if len(rows) > limit else None
    return listing(items, f"{last['visit_time']!r}:{last['id']}" if last else None)


def _visits(db: sqlite3.Connection, start: tuple[float, int]) -> Iterator[sqlite3.Row]:
    """SQLite finds the newest few hundred much faster than it sorts them all, and they nearly always suffice."""
    if newest := db.execute(_VISITS, (*start, 400)).fetchall():
        yield from newest
        yield from db.execute(_VISITS, (newest[-1]["visit_time"], newest[-1]["id"], -1))


def _position(cursor: str | None) -> tuple[float, int]:
    time, _, id = (cursor or "1e18:0").partition(":")
    try:
        if math.isfinite(float(time)) and abs(int(id)) < 2**63:
            return float(time), int(id)
    except ValueError:
        pass
    raise bad_cursor()


@safari.action(Tier.READ)
async def bookmarks(call: Call, query: Name | None = None, limit: Limit = 50, cursor: Cursor | None = None) -> object:
    """List bookmarks.

    The Reading List is among the folders. `query` is part of a title or address. It needs Full Disk Access.
    """
    saved = await _bookmarks(call)
    found = await asyncio.to_thread(lambda: [it for it in saved if _is_wanted(call, query, it["title"], it["url"])])
    return page(found, limit, cursor, dict)


@safari.action(Tier.PROTECTED, effects=["open_url"])
async def reading_list(call: Call, url: Text) -> Plan:
    """Add to the Reading List.

    Only Safari's bookmarks file can confirm it, so without Full Disk Access the answer is `outcome_unknown`.
    """
    address = openable(url, call.settings)

    async def is_listed() -> bool:
        return any(each["url"] == address and each["folder"] == _READING_LIST for each in await _bookmarks(call))

    async def run() -> object:
        await call.send(Safari.APP.do("add reading list item", address))
        try:
            listed = await until(8, is_listed)
        except CallError as error:
            message = f"Safari took the address, but its list cannot be checked. {error.message}"
            raise CallError("outcome_unknown", message, f"Do not add it again. {error.hint}") from None
        if not listed:
            raise Safari(call).unconfirmed("it in the Reading List")
        return {"added": address}

    undo = "Remove it from the Reading List. Safari will have fetched the page by then."
    return Plan(
        "Add an address to Safari's Reading List.", {"URL": address}, run, undo=undo, subjects=[host_subject(address)]
    )


def _is_wanted(call: Call, query: str | None, title: str | None, url: str) -> bool:
    return (not query or fold(query.strip()) in fold(f"{title or ''}\n{url}")) and not is_hidden_from(call, url)


async def _bookmarks(call: Call) -> list[dict[str, str]]:
    def read() -> list[dict[str, str]]:
        data = (call.mac.home / _FOLDER / "Bookmarks.plist").read_bytes()
        try:
            return list(_leaves(plistlib.loads(data)["Children"], ()))
        except Exception:  # plistlib has no one error for a damaged file
            message = "Bookmarks.plist is not laid out as the gateway expects."
            raise CallError("failed", message, "Try again, or ask the owner to report this macOS version.") from None

    return await call.files(read)


def _leaves(children: list[dict[str, Any]], folders: tuple[str, ...]) -> Iterator[dict[str, str]]:
    for each in children:
        if each["WebBookmarkType"] == "WebBookmarkTypeLeaf":
            title = each.get("URIDictionary", {}).get("title", "")
            yield {"id": each["WebBookmarkUUID"], "title": title, "url": each["URLString"], "folder": "/".join(folders)}
        else:
            name = each.get("Title", "")
            yield from _leaves(each.get("Children", []), (*folders, name if folders else _NAMES.get(name, name)))
