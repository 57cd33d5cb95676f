"""Shortcuts Events. Each shortcut counts its `runs`, and gives its `output`."""

from collections.abc import Mapping
from typing import Any, ClassVar

from gateway.simulator.events.model import Model
from gateway.workers.applescript.events import Event


class Simulated(Model):
    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {"application": ("shortcut",)}

    def do_run(self, event: Event) -> Any:
        (shortcut,) = self.targets(event.direct)
        shortcut["runs"] += 1
        return shortcut["output"]
