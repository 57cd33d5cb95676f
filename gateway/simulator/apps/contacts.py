"""Contacts: changes reach the stores only on `save`, and the people are in an account's store, not the top one."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar

from gateway.simulator import mirror
from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import Node, node
from gateway.workers.applescript.events import Event

TOP_STORE = Path("Library/Application Support/AddressBook/AddressBook-v22.abcddb")
STORE = TOP_STORE.parent / "Sources/00000000-0000-4000-8000-000000000000" / TOP_STORE.name

_NAMES = "first name", "middle name", "last name"
_OTHERS = "title", "suffix", "maiden name", "nickname", "organization", "department", "job title", "note", "birth date"
_ENTRIES = "phone", "email", "url", "related name", "address"
_POSTAL = "street", "city", "state", "zip", "country", "country code"
_SCHEMA = """
CREATE TABLE ZABCDRECORD (Z_PK INTEGER PRIMARY KEY, ZUNIQUEID, ZFIRSTNAME, ZMIDDLENAME, ZLASTNAME, ZNICKNAME,
    ZORGANIZATION);
CREATE TABLE ZABCDPHONENUMBER (Z_PK INTEGER PRIMARY KEY, ZOWNER INTEGER, ZORDERINGINDEX, ZFULLNUMBER);
CREATE TABLE ZABCDEMAILADDRESS (Z_PK INTEGER PRIMARY KEY, ZOWNER INTEGER, ZORDERINGINDEX, ZADDRESS);
"""


def identifier(number: int, suffix: str = ":ABPerson") -> str:
    return f"00000000-0000-4000-8000-{number:012}{suffix}"


def person(number: int, first: str | None, last: str | None, *entries: Node, **others: object) -> Node:
    blank = dict.fromkeys((*_NAMES, *(f"phonetic {name}" for name in _NAMES), *_OTHERS, "company", "image"))
    given = {"id": identifier(number), "first name": first, "last name": last, "modification date": _now()}
    return node("person", blank | given | {name.replace("_", " "): value for name, value in others.items()}, *entries)


def entry(kind: str, number: int, label: str | None, value: str | None) -> Node:
    texts = dict.fromkeys(_POSTAL) | {"street": value} if kind == "address" else {"value": value}
    return node(kind, {"id": identifier(number, ""), "label": label, **texts})


def store_image(people: list[Node]) -> bytes:
    def rows() -> mirror.Rows:
        for key, each in enumerate(people, 1):
            names = {"Z" + name.upper().replace(" ", ""): each[name] for name in (*_NAMES, "nickname", "organization")}
            yield "ZABCDRECORD", {"Z_PK": key, "ZUNIQUEID": each["id"], **names}
            for index, phone in enumerate(each.children("phone")):
                yield "ZABCDPHONENUMBER", {"ZOWNER": key, "ZORDERINGINDEX": index, "ZFULLNUMBER": phone["value"]}
            for index, email in enumerate(each.children("email")):
                yield "ZABCDEMAILADDRESS", {"ZOWNER": key, "ZORDERINGINDEX": index, "ZADDRESS": email["value"]}

    return mirror.image(_SCHEMA, rows())


def _vcard(person: Node) -> str:
    """Like the real one only in that it has the whole card, and the modification date as `REV`."""
    lines = [
        f"{'REV' if name == 'modification date' else name}:{each[name]}"
        for each in (person, *person.children(*_ENTRIES))
        for name in each.data["properties"]
    ]
    return "\r\n".join(["BEGIN:VCARD", *lines, "END:VCARD"])


def _now() -> datetime:
    return datetime.now().astimezone()


class Simulated(Model):
    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "application": ("person", "group"),
        "person": _ENTRIES,
    }

    def perform(self, event: Event) -> Any:
        if event.command not in self.READS:
            self.root["unsaved"] = event.command != "save"
        return super().perform(event)

    def elements(self, node: Node, kind: str) -> list[Node]:
        if (node.kind, kind) == ("group", "person"):
            members = set(node["members"])
            return [each for each in self.root.children("person") if each["id"] in members]
        if (node.kind, kind) == ("person", "group"):
            return [each for each in self.root.children("group") if node["id"] in each["members"]]
        return super().elements(node, kind)

    def get(self, node: Node, name: str) -> Any:
        if (node.kind, name) == ("person", "name"):
            return " ".join(filter(None, (node[part] for part in _NAMES))) or node["organization"]
        if name == "formatted address":
            return "\n".join(filter(None, (node[part] for part in _POSTAL)))
        if name == "vcard":
            return _vcard(node)
        return super().get(node, name)

    def set(self, node: Node, name: str, value: Any) -> None:
        super().set(node, name, value)
        (node if node.kind == "person" else node.ancestor("person"))["modification date"] = _now()

    def new(self, kind: str, container: Node) -> Node:
        if (container.kind, kind) == ("application", "person"):
            return person(self.serial(), None, None)
        if container.kind == "person" and kind in _ENTRIES:
            return entry(kind, self.serial(), None, None)
        return super().new(kind, container)

    def do_save(self, event: Event) -> None:
        """`perform` has cleared the mark, so `changed` writes the store."""

    def changed(self) -> None:
        if not self.root["unsaved"]:
            mirror.replace(self.world.home / STORE, store_image(self.root.children("person")))
