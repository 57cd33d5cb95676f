"""Mail: composing and sending. What was sent is kept in the document, as `sent message` objects."""

from collections.abc import Mapping
from typing import ClassVar

from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import Node, node
from gateway.workers.applescript.events import Event

_RECIPIENTS = ("to recipient", "cc recipient", "bcc recipient")


class Simulated(Model):
    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "application": ("account", "outgoing message"),
        "outgoing message": ("recipient", *_RECIPIENTS),
    }
    SUBCLASSES: ClassVar[Mapping[str, tuple[str, ...]]] = {"recipient": _RECIPIENTS}

    def new(self, kind: str, container: Node) -> Node:
        if kind in _RECIPIENTS:
            return node(kind, {"address": "", "name": None})
        if kind == "outgoing message":
            blank = {"id": self.serial(), "sender": "", "subject": "", "content": "", "visible": False}
            return node(kind, blank, *(node("bcc recipient", {"address": each}) for each in self.root["always bcc"]))
        return super().new(kind, container)

    def do_send(self, event: Event) -> bool:
        (message,) = self.targets(event.direct)
        if not message.children(*_RECIPIENTS) or not self.root["can send"]:
            return False
        message.data["class"] = "sent message"
        return True

    def do_close(self, event: Event) -> None:
        self.do_delete(event)
