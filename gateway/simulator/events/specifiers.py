"""Finding what an object specifier refers to, as Cocoa scripting does."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from gateway.simulator.events.objects import Node, unmodelled
from gateway.workers.applescript.events import Ref, Test
from gateway.workers.applescript.failures import BAD_INDEX, NO_SUCH_OBJECT, Refusal

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "contains": operator.contains,
    "begins with": str.startswith,
    "ends with": str.endswith,
    "is in": lambda item, whole: item in whole,
}


class Objects(Protocol):
    root: Node

    def get(self, node: Node, name: str) -> Any: ...

    def elements(self, node: Node, kind: str) -> list[Node]: ...


@dataclass(frozen=True, slots=True)
class Place:
    container: Node
    index: int | None = None


def resolve(app: Objects, ref: Ref, its: Node | None = None) -> Any:
    """A node or a value, in as many levels of lists as `ref.depth`."""
    return _follow(app, app.root if ref.app else its, ref.path)


def flatten(found: Any) -> list[Node]:
    return [node for each in found for node in flatten(each)] if isinstance(found, list) else [found]


def locate(app: Objects, ref: Ref) -> Place:
    if not ref.path or ref.path[-1][0] != "place":
        return Place(resolve(app, ref))
    path = ref.path[:-1]
    if ref.key in ("before", "after"):
        sibling = resolve(app, Ref(ref.app, path))
        return Place(sibling.parent, sibling.position() + (ref.key == "after"))
    container = resolve(app, Ref(ref.app, path[:-1] if path and path[-1][0] == "every" else path))
    return Place(container, 0 if ref.key == "beginning" else None)


def _follow(app: Objects, found: Any, path: Sequence[tuple[str, Any]]) -> Any:
    if not path:
        return found
    if isinstance(found, list):
        return [_follow(app, each, path) for each in found]
    if isinstance(found, Ref):
        found = resolve(app, found)
    if not isinstance(found, Node):
        raise Refusal(NO_SUCH_OBJECT, "Can’t get object.")
    (form, key), *rest = path
    if form == "prop":
        return _follow(app, app.get(found, key), rest)
    if form != "every":
        raise unmodelled(f"the form {form!r} at this point of a specifier")
    chosen: Any = app.elements(found, key)
    while rest and isinstance(chosen, list) and rest[0][0] not in ("every", "prop"):
        chosen = _select(app, chosen, *rest.pop(0))
    return _follow(app, chosen, rest)


def _select(app: Objects, nodes: list[Node], form: str, key: Any) -> Node | list[Node]:
    if form == "whose":
        return [node for node in nodes if _passes(app, node, key)]
    if form == "index":
        return nodes[_offset(nodes, key)]
    if form == "range":
        first, last = sorted(_offset(nodes, index) for index in key)
        return nodes[first : last + 1]
    same = _caseless if form == "name" else lambda value: value
    for node in nodes:
        if same(app.get(node, form)) == same(key):
            return node
    raise Refusal(NO_SUCH_OBJECT, f"Can’t get the object whose {form} is “{key}”.")


def _offset(nodes: list[Node], index: int) -> int:
    if not 1 <= abs(index) <= len(nodes):
        raise Refusal(BAD_INDEX, "Invalid index.")
    return index - 1 if index > 0 else len(nodes) + index


def _passes(app: Objects, node: Node, test: Test) -> bool:
    if test.operator in ("and", "or", "not"):
        results = [_passes(app, node, each) for each in test.operands]
        return {"and": all(results), "or": any(results), "not": not results[0]}[test.operator]
    left, right = (_caseless(resolve(app, each, node) if isinstance(each, Ref) else each) for each in test.operands)
    if test.operator != "=" and None in (left, right):
        return False
    return bool(_COMPARISONS[test.operator](left, right))


def _caseless(value: Any) -> Any:
    if isinstance(value, list):
        return [_caseless(each) for each in value]
    if isinstance(value, Node):
        return id(value.data)
    return value.casefold() if isinstance(value, str) else value
