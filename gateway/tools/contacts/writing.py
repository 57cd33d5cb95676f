"""The actions that change contacts. Each saves, and reads its change back."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.contacts import tool
from gateway.tools.contacts.directory import same_handle
from gateway.tools.contacts.handles import bare
from gateway.tools.contacts.people import CONTACTS, PEOPLE, Person, Way, find_person
from gateway.tools.lists import fold
from gateway.tools.mail.headers import Address, one_line
from gateway.tools.plan import Plan


def _phone(text: str) -> str:
    if not re.fullmatch(r"\+?\d{3,17}", bare(one_line(text))):
        raise ValueError("It should be one phone number, such as +1 202 555 0100")
    return text.strip()


Phone = Annotated[str, Field(max_length=100), AfterValidator(_phone)]
Part = Annotated[str, Field(max_length=200), AfterValidator(str.strip), AfterValidator(one_line)]
_LABELS: dict[Way, str] = {"phone": "mobile", "email": "home"}


@tool.action(Tier.WRITE)
async def create(
    call: Call, first_name: Part, last_name: Part, phone: Phone | None = None, email: Address | None = None
) -> Plan:
    """Add a person.

    One of the two names may be empty. Contacts can only save everything at once, so each change to a contact
    also saves any edit that the owner has begun there.
    """
    if not first_name + last_name:
        raise CallError("invalid_arguments", "first_name and last_name are both blank.", "")
    names = {part: text for part, text in (("first name", first_name), ("last name", last_name)) if text}
    ways: dict[Way, str] = {way: value for way, value in zip(_LABELS, (phone, email), strict=True) if value}

    async def run() -> object:
        made = await call.send(CONTACTS.make("person", names))
        for way, value in ways.items():
            await _add(call, Person(made.key, ""), way, value)
        await _save(call)
        person = Person(made.key, await call.send(PEOPLE.by_id(made.key).get("name")))
        for way, value in ways.items():
            await _confirm(call, person, way, value)
        return {"id": person.id, "name": person.name}

    facts = {label.capitalize(): text for label, text in (*names.items(), *ways.items())}
    return Plan("Add a contact.", facts, run, undo="Delete the contact.")


@tool.action(Tier.PROTECTED)
async def update_phone(
    call: Call, phone: Phone, name: Name | None = None, id: Name | None = None, replaces: Name | None = None
) -> Plan:
    """Replace a phone number.

    If the person has several, `replaces` names the old one by its number, label or id. If none, it is added.
    """
    return await _update(call, await find_person(call, name, id), "phone", phone, replaces)


@tool.action(Tier.PROTECTED)
async def update_email(
    call: Call, email: Address, name: Name | None = None, id: Name | None = None, replaces: Name | None = None
) -> Plan:
    """Replace an email address.

    If the person has several, `replaces` names the old one by its address, label or id. If none, it is added.
    """
    return await _update(call, await find_person(call, name, id), "email", email, replaces)


@tool.action(Tier.PROTECTED)
async def delete(call: Call, name: Name | None = None, id: Name | None = None) -> Plan:
    """Delete a person.

    Contacts has no trash. A linked card in another account stays.
    """
    person = await find_person(call, name, id)
    facts = {"Contact": person.name}
    for way in _LABELS:
        facts[way.capitalize()] = "\n".join(row["value"] or "" for row in await person.entries(call, way)) or "None"
    changed = await call.send(person.ref.get("modification date"))

    async def run() -> object:
        await call.send(person.ref.delete())
        await _save(call)
        if await call.send(person.ref.exists()):
            raise _unconfirmed("delete the contact")
        return _named(call, person)

    return Plan("Delete a contact.", facts, run, undo=None, pin={"name": None, "id": person.id}, state=str(changed))


async def _update(call: Call, person: Person, way: Way, value: str, replaces: str | None) -> Plan:
    rows = await person.entries(call, way)
    if replaces:
        rows = [
            row
            for row in rows
            if fold(replaces) in (fold(row["id"]), fold(row["label"] or ""))
            or same_handle(replaces, row["value"] or "")
        ]
        if not rows:
            raise CallError("not_found", f"The contact has no {way} that matches `replaces`.", "Read the card first.")
    if len(rows) > 1:
        choices = "; ".join(f"{row['label']}: {row['value']}" for row in rows)
        message = f"More than one {way} of the contact could be meant."
        raise CallError("ambiguous", message, "Name the old one in `replaces`.", private=f"They are {choices}.")
    old = rows[0] if rows else None

    async def run() -> object:
        if old:
            await call.send(person.ref.every(way).by_id(old["id"]).set("value", value))
        else:
            await _add(call, person, way, value)
        await _save(call)
        await _confirm(call, person, way, value)
        return _named(call, person) | {way: value}

    return Plan(
        f"Change a contact's {way}.",
        {"Contact": person.name, "From": f"{old['value']} ({old['label']})" if old else "None", "To": value},
        run,
        undo="Put the old one back." if old else "Remove it in Contacts.",
        pin={"name": None, "id": person.id, "replaces": old and old["id"]},
        warnings=["What you send to this person may then go to the new one."],
    )


async def _add(call: Call, person: Person, way: Way, value: str) -> None:
    await call.send(person.ref.every(way).place("end").make(way, {"label": _LABELS[way], "value": value}))


async def _save(call: Call) -> None:
    """Until then Contacts shows a change to scripts, and loses it on quitting."""
    await call.send(CONTACTS.do("save"))
    if await call.send(CONTACTS.get("unsaved")):
        raise _unconfirmed("save the change")


async def _confirm(call: Call, person: Person, way: Way, value: str) -> None:
    if bare(value) not in [bare(each or "") for each in await call.send(person.ref.every(way).get("value"))]:
        raise _unconfirmed(f"store the {way}")


def _named(call: Call, person: Person) -> dict[str, object]:
    return {"id": person.id, "name": person.name} if call.may_read else {"id": person.id}


def _unconfirmed(what: str) -> CallError:
    message = f"Contacts reported success, but did not {what}."
    return CallError("failed", message, "Check in Contacts before you try again.")
