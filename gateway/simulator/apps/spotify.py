"""Spotify. Its catalogue is the tracks in the document, and a track's `lists` are the URIs that lead to it."""

from typing import Any

from gateway.simulator.apps.player import Player
from gateway.simulator.events.objects import Node
from gateway.workers.applescript.events import Event


class Simulated(Player):
    def set(self, node: Node, name: str, value: Any) -> None:
        super().set(node, name, max(value - 1, 0) if name == "sound volume" else value)

    def do_play_track(self, event: Event) -> None:
        """Like the real one, it says nothing of a URI that it does not know."""
        for place, track in enumerate(self.queue()):
            if event.direct in (track["id"], *track["lists"]):
                self.start(place)
                return
