"""What the simulated Music and Spotify share: a list of tracks, and a place in it."""

from typing import Any

from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import Node
from gateway.workers.applescript.events import Event, Term
from gateway.workers.applescript.failures import NO_SUCH_OBJECT, Refusal


class Player(Model):
    def queue(self) -> list[Node]:
        return self.root.children("track")

    def get(self, node: Node, name: str) -> Any:
        if name != "current track":
            return super().get(node, name)
        if self.root["place"] is None or self.root["player state"] == Term("stopped"):
            raise Refusal(NO_SUCH_OBJECT, "Can’t get current track.")
        return self.queue()[self.root["place"]]

    def start(self, place: int) -> None:
        inside = 0 <= place < len(self.queue())
        self.root["place"], self.root["player position"] = place if inside else None, 0.0
        self.root["player state"] = Term("playing" if inside else "stopped")

    def do_play(self, event: Event) -> None:
        if self.root["place"] is None:
            self.start(0)
        else:
            self.root["player state"] = Term("playing")

    def do_pause(self, event: Event) -> None:
        if self.root["player state"] == Term("playing"):
            self.root["player state"] = Term("paused")

    def do_playpause(self, event: Event) -> None:
        (self.do_pause if self.root["player state"] == Term("playing") else self.do_play)(event)

    def do_next_track(self, event: Event) -> None:
        if self.root["place"] is not None:
            self.start(self.root["place"] + 1)

    def do_previous_track(self, event: Event) -> None:
        if self.root["place"] is not None:
            self.start(max(self.root["place"] - 1, 0))
