"""Photos. An album lists its items' ids in `holds`, and an imported item keeps its file in `data`."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar

from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import Node, node
from gateway.simulator.samples.files import png
from gateway.simulator.samples.photos import media_item
from gateway.workers.applescript.events import Event


class Simulated(Model):
    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "application": ("album", "folder", "media item"),
        "folder": ("album", "folder"),
    }
    READS = Model.READS | {"search", "export"}

    def get(self, holder: Node, name: str) -> Any:
        if name == "favorites album":
            return node("album", {"holds": [each["id"] for each in holder.children("media item") if each["favorite"]]})
        return super().get(holder, name)

    def elements(self, node: Node, kind: str) -> list[Node]:
        if (node.kind, kind) == ("album", "media item"):
            by_id = {each["id"]: each for each in self.root.children(kind)}
            return [by_id[id] for id in node["holds"]]
        return super().elements(node, kind)

    def do_search(self, event: Event) -> list[Node]:
        wanted = event.parameters["for"].casefold()
        return [each for each in self.root.children("media item") if wanted in each["subjects"]]

    def do_make(self, event: Event) -> Node:
        made = {"id": f"SAMPLE-{self.serial()}/L0/040", "name": event.parameters["named"], "holds": []}
        return self.root.add(node(event.parameters["new"].name, made))

    def do_import(self, event: Event) -> list[Node]:
        now = datetime.now().astimezone()
        made = [
            self.root.add(media_item(self.serial(), path.name, now, data=path.read_bytes())) for path in event.direct
        ]
        for album in self.targets(event.parameters.get("into", [])):
            album["holds"] = album["holds"] + [each["id"] for each in made]
        return made

    def do_export(self, event: Event) -> None:
        for each in [] if self.document["ignores_writes"] else self.targets(event.direct):
            Path(event.parameters["to"], each["filename"]).write_bytes(each["data"] or png(2000, 1500))
