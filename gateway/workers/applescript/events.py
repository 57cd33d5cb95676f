"""Describing Apple events in the dictionaries' own terms. Nothing here sends anything.

A value is text, a number, a boolean, bytes, a `datetime`, a `Path`, a `Term`, a `Kind`, a `Ref`, a list,
a dict (a record, by property name) or None (missing value).
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

IS_RUNNING = "is running"
"""A question that macOS answers itself, without an event."""


class App(NamedTuple):
    name: str
    bundle_id: str


@dataclass(frozen=True, slots=True)
class Term:
    """An enumerator, such as `playing`. `of` names its enumeration, where several use the word."""

    name: str
    of: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Kind:
    """A class, such as `note`."""

    name: str


@dataclass(frozen=True, slots=True)
class Test:
    """A condition for `whose`. Combine them with `&`, `|` and `~`."""

    __test__ = False

    operator: str
    operands: tuple[Any, ...]

    def __and__(self, other: Test) -> Test:
        return Test("and", (self, other))

    def __or__(self, other: Test) -> Test:
        return Test("or", (self, other))

    def __invert__(self) -> Test:
        return Test("not", (self,))


@dataclass(frozen=True, slots=True)
class Event:
    app: App
    command: str
    direct: Any = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    subject: Ref | None = None
    launch: bool = True
    columns: Mapping[str, Ref] = field(default_factory=dict)
    """What `Ref.read` gets of the direct parameter. The first column tells the elements apart."""

    def without_launching(self) -> Event:
        """For questions about status: if the app is closed it stays closed, and `NotRunning` is raised."""
        return replace(self, launch=False)


Comparison = Literal["=", "<", "<=", ">", ">=", "contains", "begins with", "ends with", "is in"]


@dataclass(frozen=True, slots=True)
class Ref:
    """An object specifier: steps from an app, or from `its`, each a form and a key."""

    app: App | None
    path: tuple[tuple[str, Any], ...] = ()

    def every(self, kind: str) -> Ref:
        """All elements of a class, named in the singular."""
        return self._then("every", kind)

    def prop(self, name: str) -> Ref:
        return self._then("prop", name)

    def by_id(self, id: str | int) -> Ref:
        return self._then("id", id)

    def named(self, name: str) -> Ref:
        """Apps take the first of that name, whatever its letter case. Use ids for anything that changes."""
        return self._then("name", name)

    def at(self, index: int) -> Ref:
        """1 is the first and -1 the last."""
        return self._then("index", index)

    def between(self, first: int, last: int) -> Ref:
        """Both ends are included, and must exist."""
        return self._then("range", [first, last])

    def whose(self, test: Test) -> Ref:
        return self._then("whose", test)

    def place(self, where: Literal["beginning", "end", "before", "after"]) -> Ref:
        """An insertion point, for `make` and `move`."""
        return self._then("place", where)

    def test(self, comparison: Comparison, value: object) -> Test:
        """As in `its.prop("name").test("contains", text)`."""
        return Test(comparison, (self, value))

    @property
    def key(self) -> Any:
        """The id, name or index by which this picks its element."""
        return self.path[-1][1]

    @property
    def depth(self) -> int:
        """How deeply the app nests its answer in lists: 0 for one object, 1 for `every`, 2 for `every` of `every`."""
        return sum((form == "every") - (form in ("id", "name", "index")) for form, _ in self.path)

    def do(self, command: str, direct: object = None, /, **parameters: object) -> Event:
        """Any command. This object is its direct parameter, unless one is given. Write `in_` or `saving_in`."""
        if self.app is None:
            raise TypeError("An event starts from an application, not from `its`")
        named = {name.replace("_", " ").strip(): value for name, value in parameters.items()}
        target = self if self.path else None
        if direct is None:
            return Event(self.app, command, target, named)
        return Event(self.app, command, direct, named, subject=target)

    def get(self, name: str | None = None) -> Event:
        return (self.prop(name) if name else self).do("get")

    def set(self, name: str, value: object) -> Event:
        return self.prop(name).do("set", to=value)

    def read(self, *names: str, key: str = "id", **paths: Ref) -> Event:
        """Several properties, as a dict for each element, with one event for each property.

        For many elements, `key` is read before and after the rest, so that rows never mix two elements.
        `paths` are further columns, such as `notes=its.every("note").prop("id")`.
        """
        relative = {name: its.prop(name) for name in ((key, *names) if self.depth else names)} | paths
        columns = {name: Ref(self.app, self.path + each.path) for name, each in relative.items()}
        return replace(self.get(), direct=self, columns=columns)

    def make(self, kind: str, properties: Mapping[str, object] | None = None, *, data: object = None) -> Event:
        """Makes an element in this container, or at this `place`. The answer is a `Ref` to it."""
        given = {"at": self if self.path else None, "with_properties": properties, "with_data": data}
        return Ref(self.app).do("make", new=Kind(kind), **{k: v for k, v in given.items() if v is not None})

    def delete(self) -> Event:
        return self.do("delete")

    def move(self, to: Ref) -> Event:
        return self.do("move", to=to)

    def exists(self) -> Event:
        return self.do("exists")

    def count(self, kind: str) -> Event:
        """How many elements of a class this object has."""
        return Ref(self.app).do("count", self, each=Kind(kind))

    def is_running(self) -> Event:
        """Whether the app is open. This needs no permission and launches nothing."""
        return Ref(self.app).do(IS_RUNNING)

    def _then(self, form: str, key: object) -> Ref:
        return Ref(self.app, (*self.path, (form, key)))


its = Ref(None)
"""The element that `whose` is testing, or that `read` is reading."""


def application(name: str, bundle_id: str) -> Ref:
    return Ref(App(name, bundle_id))
