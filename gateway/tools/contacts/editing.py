"""What the actions and their inverses share. Each change is saved, and read back."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from gateway.tools import marks, waiting
from gateway.tools.call import Call
from gateway.tools.contacts.handles import bare
from gateway.tools.contacts.people import CONTACTS, PEOPLE, Person

Entries = Mapping[str, Sequence[Mapping[str, Any]]]
"""By class, such as `phone`, the properties of each."""

_DETAILS = (
    *("title", "first name", "middle name", "last name", "suffix", "maiden name", "nickname"),
    *("phonetic first name", "phonetic middle name", "phonetic last name"),
    *("organization", "department", "job title", "company", "note", "birth date"),
)
_ENTRIES = {
    **dict.fromkeys(("phone", "email", "url", "related name"), ("label", "value")),
    "address": ("label", "street", "city", "state", "zip", "country", "country code"),
}

unconfirmed = partial(waiting.unconfirmed, "Contacts")


async def mark_of(call: Call, person: Person) -> str:
    """A vCard has the whole card, with its picture. `REV` is its modification date."""
    card = await call.send(person.ref.read("vcard", "note"))
    groups = await call.send(person.ref.every("group").get("id"))
    return marks.mark(person.id, re.sub(r"(?m)^(?:REV|PRODID):.*", "", card["vcard"]), card["note"], sorted(groups))


async def card_of(call: Call, person: Person) -> tuple[dict[str, Any], Entries]:
    """What `make` can bring back, as JSON."""
    details = _filled(await call.send(person.ref.read(*_DETAILS)))
    if "birth date" in details:
        details["birth date"] = f"{details['birth date']:%Y-%m-%d}T12:00"
    entries = {kind: await call.send(person.ref.every(kind).read(*names)) for kind, names in _ENTRIES.items()}
    return details, {kind: [_filled(row | {"id": None}) for row in rows] for kind, rows in entries.items() if rows}


async def make(call: Call, details: Mapping[str, Any], entries: Entries) -> Person:
    born = {"birth date": datetime.fromisoformat(details["birth date"])} if "birth date" in details else {}
    made = await call.send(CONTACTS.make("person", {**details, **born}))
    for kind, rows in entries.items():
        for row in rows:
            await add(call, Person(made.key, ""), kind, row)
    await save(call)
    person = Person(made.key, await call.send(PEOPLE.by_id(made.key).get("name")))
    for kind, rows in entries.items():
        if await call.send(person.ref.count(kind)) != len(rows):
            raise unconfirmed(f"store the {kind}")
        await confirm(call, person, kind, *(row["value"] for row in rows if "value" in row))
    return person


async def add(call: Call, person: Person, kind: str, properties: Mapping[str, Any]) -> None:
    await call.send(person.ref.every(kind).place("end").make(kind, properties))


async def remove(call: Call, person: Person) -> dict[str, object]:
    await call.send(person.ref.delete())
    await save(call)
    if await call.send(person.ref.exists()):
        raise unconfirmed("delete the contact")
    return named(call, person)


async def save(call: Call) -> None:
    """Until then Contacts shows a change to scripts, and loses it on quitting."""
    await call.send(CONTACTS.do("save"))
    if await call.send(CONTACTS.get("unsaved")):
        raise unconfirmed("save the change")


async def confirm(call: Call, person: Person, kind: str, *values: str) -> None:
    stored = await call.send(person.ref.every(kind).get("value")) if values else []
    if not set(map(bare, values)) <= {bare(each or "") for each in stored}:
        raise unconfirmed(f"store the {kind}")


def facts_of(name: str, entries: Entries) -> dict[str, str]:
    ways = {way: "\n".join(row.get("value", "") for row in entries.get(way, ())) for way in ("phone", "email")}
    return {"Contact": name} | {way.capitalize(): values or "None" for way, values in ways.items()}


def named(call: Call, person: Person) -> dict[str, object]:
    return {"id": person.id, "name": person.name} if call.may_read else {"id": person.id}


def _filled(row: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if value}
