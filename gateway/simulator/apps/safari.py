"""Safari, whose tabs have only a place, and whose new windows are made as documents."""

import plistlib
from pathlib import Path
from typing import Any

from gateway.simulator.apps.browser import Browser
from gateway.simulator.events.objects import Node
from gateway.workers.applescript.events import Event

HISTORY = Path("Library/Safari/History.db")
BOOKMARKS = Path("Library/Safari/Bookmarks.plist")


def bookmark(number: int, title: str, url: str) -> dict[str, object]:
    identity = {"WebBookmarkType": "WebBookmarkTypeLeaf", "WebBookmarkUUID": f"00000000-0000-4000-8000-{number:012}"}
    return identity | {"URLString": url, "URIDictionary": {"title": title}}


class Simulated(Browser):
    BLANK = None
    SCRIPTS_OFF = 8

    _unsaved: tuple[str, ...] = ()

    def get(self, node: Node, name: str) -> Any:
        return super().get(node, "key" if name == "pid" else name)

    def set(self, node: Node, name: str, value: Any) -> None:
        if name == "current tab":
            name, value = "current", self.targets(value)[0].position() + 1
        super().set(node, name, value)

    def do_make(self, event: Event) -> Node:
        if event.parameters["new"].name != "document":
            return super().do_make(event)
        made = self.new_window(self.serial())
        for name, value in event.parameters.get("with properties", {}).items():
            self.set(made.children("tab")[0], name, value)
        return made

    def do_do_javascript(self, event: Event) -> Any:
        return self.javascript(self.targets(event.parameters["in"])[0], event.direct)

    def do_add_reading_list_item(self, event: Event) -> None:
        self._unsaved = (event.direct,)

    def changed(self) -> None:
        for url in self._unsaved:
            path = self.world.home / BOOKMARKS
            saved = plistlib.loads(path.read_bytes())
            (folder,) = (each for each in saved["Children"] if each["Title"] == "com.apple.ReadingList")
            folder["Children"].insert(0, bookmark(len(folder["Children"]) + 1000, url, url))
            path.write_bytes(plistlib.dumps(saved, fmt=plistlib.FMT_BINARY))
        self._unsaved = ()
