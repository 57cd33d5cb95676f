"""What the simulated apps with documents share. A document's `place` is its path from `~`, or None."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import Node, node, unmodelled
from gateway.simulator.samples.files import pdf
from gateway.workers.applescript.events import Event, Ref
from gateway.workers.applescript.failures import Refusal


def document(number: int, place: str | None, text: str = "", *, name: str = "", modified: bool = False) -> Node:
    name = name or Path(place or "Untitled").name
    return node("document", {"number": number, "name": name, "place": place, "text": text, "modified": modified})


class DocumentApp(Model):
    """As in TextEdit and Preview: a document has no id, but its window does."""

    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {"application": ("document",)}

    def elements(self, holder: Node, kind: str) -> list[Node]:
        if kind != "window":
            return super().elements(holder, kind)
        return [
            node("window", {"id": each["number"], "name": each["name"], "document": self._at(index)})
            for index, each in enumerate(holder.children("document"), 1)
        ]

    def get(self, node: Node, name: str) -> Any:
        if name == "path":
            return node["place"] and str(self.file(node))
        return super().get(node, name)

    def file(self, document: Node) -> Path:
        return self.world.home.resolve() / str(document["place"])

    def targets(self, refs: Ref | list[Ref]) -> list[Node]:
        found: list[Any] = super().targets(refs)
        return [self.targets(each)[0] if isinstance(each, Ref) else each for each in found]

    def reference(self, node: Node) -> Ref:
        return Ref(self.app).every("document").named(node["name"])

    def do_make(self, event: Event) -> Node:
        if event.parameters.keys() != {"new"} or event.parameters["new"].name != "document":
            raise unmodelled(f"making that in {self.app.name}")
        names = {each["name"] for each in self.root.children("document")}
        choices = ("Untitled", *(f"Untitled {number}" for number in range(2, len(names) + 2)))
        return self.root.add(document(self.serial(), None, name=next(n for n in choices if n not in names)), 0)

    def do_open(self, event: Event) -> Node:
        path: Path = event.direct
        if not path.exists():
            raise Refusal(-43, "File not found.")
        known = [each for each in self.root.children("document") if each["place"] and self.file(each) == path]
        return self.root.add(known[0] if known else self.load(path), 0)

    def load(self, path: Path) -> Node:
        home = self.world.home.resolve()
        return document(self.serial(), str(path.relative_to(home) if path.is_relative_to(home) else path))

    def do_close(self, event: Event) -> None:
        saving = event.parameters["saving"].name
        if saving == "yes":
            raise unmodelled("saving while closing")
        for each in self.targets(event.direct):
            if saving == "no" or not each["modified"]:
                each.remove()

    def _at(self, index: int) -> Ref:
        return Ref(self.app).every("document").at(index)


class IWorkApp(DocumentApp):
    ENDING: ClassVar[str]

    def get(self, node: Node, name: str) -> Any:
        if name == "id":
            return f"SAMPLE-{node['number']}"
        if name == "file":
            return node["place"] and self.file(node)
        return super().get(node, name)

    def reference(self, node: Node) -> Ref:
        return Ref(self.app).every("document").by_id(self.get(node, "id"))

    def load(self, path: Path) -> Node:
        return super().load(path) if path.suffix == self.ENDING else document(self.serial(), None, name=path.stem)

    def do_export(self, event: Event) -> None:
        if event.parameters["as"].name != "PDF":
            raise unmodelled("that export format")
        (exported,) = self.targets(event.direct)
        if not self.document["ignores_writes"]:
            event.parameters["to"].write_bytes(pdf() + f"% {exported['name']}\n".encode())
