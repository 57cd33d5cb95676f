"""Reminders: a store for each account, where deleted rows stay and a day without a time is midnight in UTC."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, ClassVar
from uuid import UUID

from gateway.simulator import mirror
from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import Node, install, node
from gateway.simulator.world import World
from gateway.workers.applescript.events import Event, Ref
from gateway.workers.epoch import to_apple

STORES = Path("Library/Group Containers/group.com.apple.reminders/Container_v1/Stores")

_SCHEME = "x-apple-reminder://"
_SCHEMA = """
CREATE TABLE ZREMCDOBJECT (Z_PK INTEGER PRIMARY KEY, ZNAME, ZINACTIVE, ZFREQUENCY, ZMARKEDFORDELETION,
    ZREMINDER, ZREMINDER1, ZREMINDER2, ZREMINDER3, ZREMINDER4 INTEGER, ZREMINDER5);
CREATE TABLE ZREMCDBASELIST (Z_PK INTEGER PRIMARY KEY, ZIDENTIFIER BLOB, ZNAME, ZACCOUNT INTEGER, ZSHARINGSTATUS,
    ZISGROUP, ZSMARTLISTTYPE, ZMARKEDFORDELETION);
CREATE TABLE ZREMCDREMINDER (Z_PK INTEGER PRIMARY KEY, ZIDENTIFIER BLOB UNIQUE, ZLIST INTEGER, ZTITLE, ZNOTES,
    ZCOMPLETED, ZCOMPLETIONDATE, ZPRIORITY, ZFLAGGED, ZALLDAY, ZDUEDATE, ZDISPLAYDATEDATE, ZTIMEZONE,
    ZPARENTREMINDER INTEGER, ZMARKEDFORDELETION);
"""


def identifier(number: int) -> str:
    return f"00000000-0000-4000-A000-{number:012}"


def reminder(number: int, name: str, due: datetime | None = None, **others: object) -> Node:
    """`all_day`, `floats`, `weekly`, `tagged`, `parent` and `deleted` are the simulator's own marks."""
    basics = {"id": _SCHEME + identifier(number), "name": name, "due date": due, "completion date": None}
    blank = {"body": None, "priority": 0, "parent": None}
    flags = dict.fromkeys(("completed", "flagged", "all_day", "floats", "weekly", "tagged", "deleted"), False)
    return node("reminder", basics | blank | flags | others)


def list_(number: int, name: str, *reminders: Node, shared: bool = False) -> Node:
    return node("list", {"id": identifier(number), "name": name, "shared": shared}, *reminders)


def account(number: int, name: str, *lists: Node) -> Node:
    return node("account", {"id": identifier(number), "name": name}, *lists)


def store_images(accounts: list[Node]) -> dict[Path, bytes]:
    images = {STORES / f"Data-{each['id']}.sqlite": mirror.image(_SCHEMA, _rows(each)) for each in accounts}
    return images | {STORES / "Data-local.sqlite": mirror.image("CREATE TABLE ZREMCDOBJECT (Z_PK)", [])}


def furnish(world: World, accounts: list[Node], images: Mapping[Path, bytes] | None = None) -> None:
    install(world, "Reminders", {"lag": 0}, *accounts)
    for old in (world.home / STORES).glob("Data-*"):
        old.unlink()
    for path, image in (images or store_images(accounts)).items():
        mirror.replace(world.home / path, image)


def _keys(each: Node) -> dict[str, Any]:
    id = each["id"].removeprefix(_SCHEME)
    return {"Z_PK": int(id.rpartition("-")[2]), "ZIDENTIFIER": UUID(id).bytes}


def _rows(account: Node) -> mirror.Rows:
    yield "ZREMCDOBJECT", {"Z_PK": 1, "ZNAME": account["name"]}
    yield "ZREMCDBASELIST", {"Z_PK": 0, "ZNAME": "Flagged", "ZSMARTLISTTYPE": "com.apple.reminders.smartlist.flagged"}
    for place in account.children("list"):
        yield (
            "ZREMCDBASELIST",
            _keys(place) | {"ZNAME": place["name"], "ZACCOUNT": 1, "ZSHARINGSTATUS": place["shared"]},
        )
        for each in place.children("reminder"):
            due, done, zoned = each["due date"], each["completion date"], not (each["all_day"] or each["floats"])
            row = {
                "ZLIST": _keys(place)["Z_PK"],
                "ZTITLE": each["name"],
                "ZNOTES": each["body"] or None,
                "ZCOMPLETED": each["completed"],
                "ZCOMPLETIONDATE": done and to_apple(done.timestamp()),
                "ZPRIORITY": each["priority"],
                "ZFLAGGED": each["flagged"],
                "ZALLDAY": each["all_day"],
                "ZDUEDATE": due and to_apple((due if zoned else due.replace(tzinfo=UTC)).timestamp()),
                "ZDISPLAYDATEDATE": due and to_apple(due.timestamp()),
                "ZTIMEZONE": due.astimezone().tzname() if due and zoned else None,
                "ZPARENTREMINDER": each["parent"],
                "ZMARKEDFORDELETION": each["deleted"],
            }
            yield "ZREMCDREMINDER", _keys(each) | row
            if each["tagged"]:
                yield "ZREMCDOBJECT", {"ZREMINDER3": _keys(each)["Z_PK"]}
            if each["weekly"]:
                yield "ZREMCDOBJECT", {"ZFREQUENCY": 1, "ZREMINDER4": _keys(each)["Z_PK"]}


class Simulated(Model):
    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {"application": ("account",)}

    def elements(self, node: Node, kind: str) -> list[Node]:
        if kind in ("list", "reminder"):
            return [each for each in node.descendants(kind) if kind == "list" or not each["deleted"]]
        return super().elements(node, kind)

    def get(self, node: Node, name: str) -> Any:
        return next(node.descendants("list")) if name == "default list" else super().get(node, name)

    def set(self, node: Node, name: str, value: Any) -> None:
        if name in ("due date", "allday due date"):
            node["due date"], node["all_day"], node["floats"] = value, name != "due date", False
        elif name == "completed" and value and node["weekly"]:
            node["due date"] += timedelta(days=7)
        else:
            super().set(node, name, value)
            if name == "completed":
                node["completion date"] = datetime.now().astimezone() if value else None

    def new(self, kind: str, container: Node) -> Node:
        if (container.kind, kind) == ("list", "reminder"):
            return reminder(self.serial(), "New Reminder")
        if (container.kind, kind) == ("application", "list"):
            return list_(self.serial(), "New List")
        return super().new(kind, container)

    def do_make(self, event: Event) -> Node:
        made = super().do_make(event)
        return self.root.children("account")[0].add(made) if made.kind == "list" else made

    def delete(self, node: Node) -> None:
        for each in node.ancestor("list").children("reminder"):
            if each.data is node.data or each["parent"] == _keys(node)["Z_PK"]:
                each["deleted"] = True

    def reference(self, node: Node) -> Ref:
        return Ref(self.app).every(node.kind).by_id(node["id"])

    def changed(self) -> None:
        images = store_images(self.root.children("account"))
        mirror.follow({self.world.home / path: image for path, image in images.items()}, self.root["lag"])
