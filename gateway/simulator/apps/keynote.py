"""Keynote: documents, and playing one."""

from gateway.simulator.events.documents import IWorkApp
from gateway.workers.applescript.events import Event
from gateway.workers.applescript.failures import Refusal


class Simulated(IWorkApp):
    ENDING = ".key"

    def do_start(self, event: Event) -> None:
        (deck,) = self.targets(event.direct)
        self.root.add(deck, 0)
        self.root["playing"] = True

    def do_stop(self, event: Event) -> None:
        if not self.root["playing"]:
            raise Refusal(-10000, "The slideshow is not playing.")
        self.root["playing"] = False
