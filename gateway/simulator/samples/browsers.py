"""Sample tabs in Safari and Chrome, Safari's history and bookmarks, and a signed-in X."""

import plistlib
import time
from functools import cache

from gateway.simulator import mirror
from gateway.simulator.apps.browser import tab, window
from gateway.simulator.apps.safari import BOOKMARKS, HISTORY, bookmark
from gateway.simulator.apps.x_site import post
from gateway.simulator.events.objects import install
from gateway.simulator.world import World
from gateway.workers.epoch import to_apple

HISTORY_SCHEMA = """
CREATE TABLE history_items (id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE);
CREATE TABLE history_visits (id INTEGER PRIMARY KEY, history_item INTEGER, visit_time REAL, title TEXT,
    redirect_destination INTEGER);
"""
_VISITS = {
    "https://example.org/recipes": "Sample recipes",
    "https://example.com/start": "Sample start page",
    "https://example.net/callback?code=sample-code&state=sample": "Signing in",
    "https://example.com/": "Example Domain",
}


def fill(world: World) -> None:
    posts = [post(1001, "sample_author", "A sample post."), post(1002, "sample_friend", "Another sample post 🎉")]
    x = {"account": "sample_owner", "posts": posts, "drafts": [], "notifications": 3, "messages": 1, "accepts": True}
    for app, id in (("Safari", int), ("Google Chrome", str)):
        install(
            world,
            app,
            {"allows JavaScript": True, "x": x},
            window(id(1), tab(11, "https://example.com/start", "https://example.com/"), tab(12, "https://x.com/home")),
            window(id(2), tab(21, "https://example.org/recipes")),
        )
    mirror.replace(world.home / HISTORY, _history())
    (world.home / BOOKMARKS).write_bytes(_bookmarks())


@cache
def _history() -> bytes:
    def rows() -> mirror.Rows:
        for id, (url, title) in enumerate(_VISITS.items(), 1):
            when = to_apple(time.time()) - 600 * (len(_VISITS) + 1 - id)
            yield "history_items", {"id": id, "url": url}
            yield "history_visits", {"id": id, "history_item": id, "visit_time": when, "title": title}

    return mirror.image(HISTORY_SCHEMA, rows())


@cache
def _bookmarks() -> bytes:
    def folder(title: str, *children: object) -> dict[str, object]:
        return {"WebBookmarkType": "WebBookmarkTypeList", "Title": title} | ({"Children": children} if children else {})

    cooking = folder("Cooking", bookmark(2, "Sample recipes", "https://example.org/recipes"))
    root = folder(
        "",
        {"WebBookmarkType": "WebBookmarkTypeProxy", "Title": "History"},
        folder("BookmarksBar", bookmark(1, "Example Domain", "https://example.com/"), cooking),
        folder("BookmarksMenu"),
        folder("com.apple.ReadingList", bookmark(3, "Sample article", "https://example.net/article")),
    )
    return plistlib.dumps(root, fmt=plistlib.FMT_BINARY)
