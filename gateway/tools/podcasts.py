"""Podcasts, which cannot be scripted: its library is read from its store, and it is driven through its menu."""

import sqlite3
from typing import Any
from urllib.parse import quote

from gateway import clock
from gateway.agents import Tier
from gateway.tools.action import Tool
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.lists import Cursor, Limit, page, pick
from gateway.workers.commands import Flag
from gateway.workers.epoch import from_apple

STORE = "Library/Group Containers/243LU875E5.groups.com.apple.podcasts/Documents/MTLibrary.sqlite"

_SHOWS = """
    SELECT CAST(Z_PK AS TEXT) AS id, ZTITLE AS title, ZAUTHOR AS author FROM ZMTPODCAST
    WHERE ZSUBSCRIBED ORDER BY ZTITLE COLLATE NOCASE
"""
_EPISODES = """
    SELECT episode.Z_PK AS id, episode.ZTITLE AS title, show.ZTITLE AS show, ZPUBDATE AS published,
        {duration} AS seconds, ZPLAYHEAD AS position
    FROM ZMTEPISODE AS episode JOIN ZMTPODCAST AS show ON show.Z_PK = ZPODCAST
"""
# macOS 27 keeps the duration with an episode's media files, of which there can be several.
_MEDIA_DURATION = "(SELECT max(media.ZDURATION) FROM ZMTMEDIAENCLOSURE AS media WHERE media.ZEPISODE = episode.Z_PK)"

tool = Tool("apple_podcasts", app="Podcasts")


@tool.action(Tier.OBSERVE)
async def now_playing(call: Call) -> object:
    """State and last episode played.

    Asking never launches the app. The episode is the last that its library records as played, which can lag.
    """
    status = await call.hs("podcasts.status")
    latest = "WHERE episode.ZLASTDATEPLAYED NOT NULL ORDER BY episode.ZLASTDATEPLAYED DESC LIMIT 1"
    rows = [] if status["state"] == "not running" else await _episodes(call, latest)
    return status | {"last_played": _episode(rows[0]) if rows else None}


@tool.action(Tier.CONTROL)
async def play(call: Call) -> object:
    """Resume.

    Like `pause` and `next`, it chooses an item in the running app's Controls menu, which must be in English. The
    items' names, and that they are up to date while the menu is closed, are unconfirmed. A playback key would reach
    whichever app played last.
    """
    return await call.hs("podcasts.choose", item="Play", state="playing")


@tool.action(Tier.CONTROL)
async def pause(call: Call) -> object:
    """Pause."""
    return await call.hs("podcasts.choose", item="Pause", state="paused")


@tool.action(Tier.CONTROL)
async def next_(call: Call) -> object:
    """Next episode.

    Podcasts does not say which episode that is. That its menu calls the item Next is unconfirmed.
    """
    return await call.hs("podcasts.choose", item="Next")


@tool.action(Tier.READ)
async def shows(call: Call, limit: Limit = 50, cursor: Cursor | None = None) -> object:
    """List followed shows."""
    return page(await _rows(call, _SHOWS), limit, cursor, dict)


@tool.action(Tier.READ)
async def episodes(call: Call, name: Name, limit: Limit = 15, cursor: Cursor | None = None) -> object:
    """A show's episodes, latest first."""
    show = pick(call, "show", name, await _rows(call, _SHOWS), lambda row: row["title"] or "", lambda row: row["id"])
    rows = await _episodes(call, "WHERE show.Z_PK = ? ORDER BY ZPUBDATE DESC, episode.Z_PK", show["id"])
    return page(rows, limit, cursor, _episode)


@tool.action(Tier.CONTROL)
async def search(call: Call, query: Name) -> object:
    """Show a search in the app.

    Podcasts gives no results back. That it follows this address is unconfirmed.
    """
    address = f"podcasts://search?term={quote(query, safe='')}"
    (await call.command("/usr/bin/open", Flag("-b"), "com.apple.podcasts", address)).check()
    return {"shown_in": "Podcasts"}


async def _rows(call: Call, query: str, *values: object) -> list[sqlite3.Row]:
    return await call.query(call.mac.home / STORE, lambda store: store.execute(query, values).fetchall())


async def _episodes(call: Call, clauses: str, *values: object) -> list[sqlite3.Row]:
    def read(store: sqlite3.Connection) -> list[sqlite3.Row]:
        columns = {column[0] for column in store.execute("SELECT * FROM ZMTEPISODE LIMIT 0").description}
        duration = "episode.ZDURATION" if "ZDURATION" in columns else _MEDIA_DURATION
        return store.execute(_EPISODES.format(duration=duration) + clauses, values).fetchall()

    return await call.query(call.mac.home / STORE, read)


def _episode(row: sqlite3.Row) -> dict[str, Any]:
    return dict(row) | {"published": row["published"] and clock.iso(from_apple(row["published"]))}
