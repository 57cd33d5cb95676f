"""TextEdit, for plain text."""

from pathlib import Path
from typing import Any

from gateway.simulator.events.documents import DocumentApp
from gateway.simulator.events.objects import Node, unmodelled
from gateway.workers.applescript.events import Event


class Simulated(DocumentApp):
    def load(self, path: Path) -> Node:
        if path.suffix.lower() in (".rtf", ".rtfd", ".doc", ".docx", ".odt"):
            raise unmodelled("rich text in TextEdit")
        loaded = super().load(path)
        loaded["text"] = path.read_bytes().decode("utf-8-sig", "replace")
        return loaded

    def set(self, node: Node, name: str, value: Any) -> None:
        super().set(node, name, value)
        node["modified"] = True

    def do_save(self, event: Event) -> None:
        (saved,) = self.targets(event.direct)
        if event.parameters or not saved["place"]:
            raise unmodelled("saving under a new name")
        if not self.document["ignores_writes"]:
            self.file(saved).write_bytes(saved["text"].encode())
        saved["modified"] = False
