"""Music. The library's tracks belong to the application, and a playlist holds copies with ids of their own.

`streamed` is the persistent ID of a song that counts as outside the library. `withholds` is the error number with
which macOS 26 answers for the current track while such a song plays.
"""

import copy
from collections.abc import Mapping
from typing import Any, ClassVar

from gateway.simulator.apps.player import Player
from gateway.simulator.events.objects import Node, node
from gateway.simulator.events.specifiers import locate
from gateway.workers.applescript.events import Event, Term
from gateway.workers.applescript.failures import NO_SUCH_OBJECT, Refusal

_PLAYLISTS = ("library playlist", "user playlist", "folder playlist", "subscription playlist")


class Simulated(Player):
    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "application": ("track", "playlist", "user playlist"),
        **dict.fromkeys(_PLAYLISTS, ("track",)),
    }
    SUBCLASSES: ClassVar[Mapping[str, tuple[str, ...]]] = {"playlist": _PLAYLISTS}

    def queue(self) -> list[Node]:
        return (self._playing() or self.root).children("track")

    def get(self, node: Node, name: str) -> Any:
        if name == "current track" and self.root["withholds"]:
            raise Refusal(self.root["withholds"], "Can’t get current track.")
        return self._playing() if name == "current playlist" else super().get(node, name)

    def new(self, kind: str, container: Node) -> Node:
        if kind != "user playlist":
            return super().new(kind, container)
        id = self.serial()
        plain = {"name": "", "special kind": Term("none"), "shared": False, "smart": False}
        return node(kind, {"id": id, "persistent ID": f"{id:016X}"} | plain)

    def do_get(self, event: Event) -> Any:
        found = super().do_get(event)
        if found == []:
            raise Refusal(NO_SUCH_OBJECT, "Can’t get every track.")
        return found

    def do_play(self, event: Event) -> None:
        if event.direct is None:
            super().do_play(event)
            return
        (target,) = self.targets(event.direct)
        self.root["playlist"] = None if target.kind == "track" else target["id"]
        self.start([each["id"] for each in self.queue()].index(target["id"]) if target.kind == "track" else 0)

    def do_stop(self, event: Event) -> None:
        self.start(-1)

    def do_duplicate(self, event: Event) -> Node:
        (track,) = self.targets(event.direct)
        if track["persistent ID"] == self.root["streamed"]:
            raise Refusal(-10006, "Can only duplicate subscription tracks to library source.")
        entry = Node(copy.deepcopy(track.data))
        entry["id"] = self.serial()
        return locate(self, event.parameters["to"]).container.add(entry)

    def _playing(self) -> Node | None:
        return next((each for each in self.root.children(*_PLAYLISTS) if each["id"] == self.root["playlist"]), None)
