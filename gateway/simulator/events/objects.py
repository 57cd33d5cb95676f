"""A simulated app's objects, as they are kept in its `World` document."""

from collections.abc import Iterator, Mapping
from typing import Any

from gateway.simulator.world import World
from gateway.workers.applescript.failures import Unsupported
from gateway.workers.applescript.wire import decode, encode

CONDITIONS = {"installed": True, "running": True, "permitted": True, "hangs": False, "ignores_writes": False}
"""How an app behaves until a test says otherwise. The last two take True, or a list of commands."""


def unmodelled(what: str) -> Unsupported:
    return Unsupported(f"The simulator does not model {what}.")


def document_name(app: str) -> str:
    """The name of an app's document, and of its module in `gateway.simulator.apps`."""
    return app.lower().replace(" ", "_")


class Node:
    """One object: a view of its part of the document. `node["name"]` is a stored property."""

    __slots__ = ("data", "parent")

    def __init__(self, data: dict[str, Any], parent: Node | None = None) -> None:
        self.data = data
        self.parent = parent

    @property
    def kind(self) -> str:
        return str(self.data["class"])

    def __contains__(self, name: str) -> bool:
        return name in self.data["properties"]

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise unmodelled(f"the property {name!r} of {self.kind}")
        return decode(self.data["properties"][name])

    def __setitem__(self, name: str, value: object) -> None:
        self.data["properties"][name] = encode(value)

    def children(self, *kinds: str) -> list[Node]:
        return [Node(each, self) for each in self.data["elements"] if each["class"] in kinds]

    def descendants(self, kind: str) -> Iterator[Node]:
        for each in self.data["elements"]:
            if each["class"] == kind:
                yield Node(each, self)
            if each["elements"]:
                yield from Node(each, self).descendants(kind)

    def ancestor(self, kind: str) -> Node:
        if self.parent is None:
            raise unmodelled(f"an object outside any {kind}")
        return self.parent if self.parent.kind == kind else self.parent.ancestor(kind)

    def add(self, child: Node, index: int | None = None) -> Node:
        """Puts an object in this one, and takes it out of where it was."""
        child.remove()
        elements = self.data["elements"]
        elements.insert(len(elements) if index is None else index, child.data)
        child.parent = self
        return child

    def remove(self) -> None:
        if self.parent is not None:
            del self.parent.data["elements"][self.position()]
            self.parent = None

    def position(self) -> int:
        assert self.parent is not None
        return next(index for index, each in enumerate(self.parent.data["elements"]) if each is self.data)


def node(kind: str, properties: Mapping[str, object], *children: Node) -> Node:
    stored = {name: encode(value) for name, value in properties.items()}
    return Node({"class": kind, "properties": stored, "elements": [child.data for child in children]})


def install(world: World, app: str, properties: Mapping[str, object], *children: Node) -> None:
    """Writes an app's document afresh."""
    root = node("application", {"name": app, **properties}, *children)
    world.write(document_name(app), CONDITIONS | {"serial": 1000, "root": root.data})
