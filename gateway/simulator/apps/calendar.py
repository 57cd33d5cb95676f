"""Calendar: calendars without usable ids, and series that scripts see once and cannot delete."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, ClassVar

from gateway.simulator import mirror
from gateway.simulator.calendar_store import STORE, store_image
from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import Node, install, node
from gateway.simulator.world import World
from gateway.workers.applescript.failures import Refusal

_MARKS: dict[str, object] = {
    "zone": None,
    "excluded": [],
    "detached": None,
    "answer": None,
    "availability": 0,
    "scale": None,
}
"""The simulator's own, for what only the store has. `detached` is a series' number and the original start."""


def identifier(number: int) -> str:
    return f"00000000-0000-4000-8000-{number:012}"


def event(number: int, summary: str, start: datetime, hours: float = 1, *attendees: Node, **others: object) -> Node:
    """An all-day event is given whole days in `hours`, and ends a second early."""
    end = start + timedelta(hours=hours, seconds=-1 if others.get("allday_event") else 0)
    basics = {"id": identifier(number), "summary": summary, "start date": start, "end date": end, "allday event": False}
    blank = {"location": None, "description": None, "url": None, "recurrence": None, "status": "none"}
    given = {name.replace("_", " "): value for name, value in others.items()}
    return node("event", basics | blank | _MARKS | given, *attendees)


def attendee(name: str, email: str) -> Node:
    return node("attendee", {"display name": name, "email": email})


def calendar(name: str, *events: Node, account: str = "iCloud", shared: bool = False, writable: bool = True) -> Node:
    return node("calendar", {"name": name, "writable": writable, "account": account, "shared": shared}, *events)


def furnish(world: World, calendars: list[Node], image: bytes | None = None) -> None:
    install(world, "Calendar", {"lag": 0}, *calendars)
    mirror.replace(world.home / STORE, image or store_image(calendars))


class Simulated(Model):
    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {"application": ("calendar",), "calendar": ("event",)}

    def get(self, node: Node, name: str) -> Any:
        if node.kind == "calendar" and name in ("id", "calendarIdentifier"):
            raise Refusal(-10000, "AppleEvent handler failed.")
        return super().get(node, name)

    def set(self, node: Node, name: str, value: Any) -> None:
        self._require_writable(node)
        super().set(node, name, value)
        if node["start date"] > node["end date"]:
            raise Refusal(-10025, "The start date must be before the end date.")

    def new(self, kind: str, container: Node) -> Node:
        if (container.kind, kind) != ("calendar", "event"):
            return super().new(kind, container)
        # As wide as can be, so that `make` may set the two dates in any order.
        return event(self.serial(), "New Event", datetime.fromisoformat("1800-01-01"), 24 * 365 * 8000)

    def delete(self, node: Node) -> None:
        self._require_writable(node)
        if not node["recurrence"]:
            node.remove()

    def changed(self) -> None:
        mirror.follow({self.world.home / STORE: store_image(self.root.children("calendar"))}, self.root["lag"])

    def _require_writable(self, node: Node) -> None:
        if not node.ancestor("calendar")["writable"]:
            raise Refusal(-10000, "The calendar is read-only.")
