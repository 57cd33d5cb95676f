"""The behaviour that all simulated apps share. Each module in `gateway.simulator.apps` refines it."""

from collections.abc import Mapping
from typing import Any, ClassVar

from gateway.simulator.events.objects import Node, unmodelled
from gateway.simulator.events.specifiers import Place, flatten, locate, resolve
from gateway.simulator.world import World
from gateway.workers.applescript.events import App, Event, Kind, Ref
from gateway.workers.applescript.failures import Refusal


class Model:
    """A command such as `check for new mail` is the method `do_check_for_new_mail`, which takes the event."""

    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """The modelled elements of each class."""
    SUBCLASSES: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """The other classes that `every` of a class includes."""
    READS: ClassVar[frozenset[str]] = frozenset({"get", "count", "exists"})
    """The commands after which nothing needs saving."""

    def __init__(self, app: App, world: World, document: dict[str, Any]) -> None:
        self.app = app
        self.world = world
        self.document = document
        self.root = Node(document["root"])

    def get(self, node: Node, name: str) -> Any:
        """A property's value. It may be a `Node`, or a `Ref` to one."""
        return Kind(node.kind) if name == "class" else node[name]

    def set(self, node: Node, name: str, value: Any) -> None:
        if name not in node:
            raise unmodelled(f"setting the property {name!r} of {node.kind}")
        node[name] = value

    def elements(self, node: Node, kind: str) -> list[Node]:
        if kind not in self.ELEMENTS.get(node.kind, ()):
            raise unmodelled(f"the {kind} elements of {node.kind} in {self.app.name}")
        return node.children(kind, *self.SUBCLASSES.get(kind, ()))

    def new(self, kind: str, container: Node) -> Node:
        """A new object with its default properties. `make` then sets those that the event gives."""
        raise unmodelled(f"making a new {kind} in {self.app.name}")

    def delete(self, node: Node) -> None:
        node.remove()

    def move(self, node: Node, place: Place) -> None:
        place.container.add(node, place.index)

    def changed(self) -> None:
        """Called after each command that writes, to keep an app's database or files in step."""

    def reference(self, node: Node) -> Ref:
        """How the app names an object in its answers."""
        if node.parent is None:
            return Ref(self.app)
        every = self.reference(node.parent).every(node.kind)
        if "id" in node:
            return every.by_id(node["id"])
        return every.at(1 + [each.data is node.data for each in node.parent.children(node.kind)].index(True))

    def serial(self) -> int:
        """A number that this app has not used before."""
        self.document["serial"] += 1
        return int(self.document["serial"])

    def targets(self, refs: Ref | list[Ref]) -> list[Node]:
        return flatten([resolve(self, ref) for ref in (refs if isinstance(refs, list) else [refs])])

    def perform(self, event: Event) -> Any:
        handler = getattr(self, "do_" + event.command.lower().replace(" ", "_"), None)
        if handler is None:
            raise unmodelled(f"the command {event.command!r} of {self.app.name}")
        return self._answer(handler(event))

    def do_get(self, event: Event) -> Any:
        if event.parameters:
            raise unmodelled("parameters of 'get'")
        return resolve(self, event.direct)

    def do_set(self, event: Event) -> None:
        for node in self.targets(Ref(self.app, event.direct.path[:-1])):
            self.set(node, event.direct.key, event.parameters["to"])

    def do_count(self, event: Event) -> int:
        return len(self.targets(event.direct.every(event.parameters["each"].name)))

    def do_exists(self, event: Event) -> bool:
        try:
            return resolve(self, event.direct) not in (None, [])
        except Refusal:
            return False

    def do_make(self, event: Event) -> Node:
        if "with data" in event.parameters:
            raise unmodelled(f"making an object with data in {self.app.name}")
        place = locate(self, event.parameters.get("at", Ref(self.app)))
        made = place.container.add(self.new(event.parameters["new"].name, place.container), place.index)
        for name, value in event.parameters.get("with properties", {}).items():
            self.set(made, name, value)
        return made

    def do_delete(self, event: Event) -> None:
        for node in self.targets(event.direct):
            self.delete(node)

    def do_move(self, event: Event) -> None:
        place = locate(self, event.parameters["to"])
        for node in self.targets(event.direct):
            self.move(node, place)

    def do_quit(self, event: Event) -> None:
        self.document["running"] = False

    def _answer(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._answer(each) for each in value]
        return self.reference(value) if isinstance(value, Node) else value
