"""System Events: the appearance, and login items."""

from collections.abc import Mapping
from typing import Any, ClassVar

from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import Node


class Simulated(Model):
    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {"application": ("login item",)}

    def get(self, node: Node, name: str) -> Any:
        if name == "appearance preferences":
            return node.children("appearance preferences object")[0]
        return super().get(node, name)
