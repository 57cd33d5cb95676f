"""The actions that change contacts."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.contacts import editing, tool, undoing
from gateway.tools.contacts.directory import same_handle
from gateway.tools.contacts.handles import bare
from gateway.tools.contacts.people import Person, Way, find_person
from gateway.tools.lists import fold
from gateway.tools.mail.headers import Address, one_line
from gateway.tools.marks import quoted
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
        entries: editing.Entries = {way: [{"label": _LABELS[way], "value": value}] for way, value in ways.items()}
        person = await editing.make(call, names, entries)
        what = f"Delete the contact {quoted(person.name)}."
        call.remember(what, undoing.delete_created, left=await editing.mark_of(call, person))
        return {"id": person.id, "name": person.name}

    facts = {label.capitalize(): text for label, text in (*names.items(), *ways.items())}
    return Plan("Add a contact.", facts, run, undo="Undo deletes the contact, unless it has been changed.")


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
    was, (details, entries) = await editing.mark_of(call, person), await editing.card_of(call, person)

    async def run() -> object:
        result = await editing.remove(call, person)
        what = f"Add the deleted contact {quoted(person.name)} again. {undoing.REMADE}"
        call.remember(what, undoing.add_again, was=was, name=person.name, details=details, entries=entries)
        return result

    facts, undo = editing.facts_of(person.name, entries), f"Undo adds it again. {undoing.REMADE}"
    pin = {"name": None, "id": person.id}
    return Plan("Delete a contact.", facts, run, undo=undo, pin=pin, state=was, subjects=[person.subject])


async def _update(call: Call, person: Person, way: Way, value: str, replaces: str | None) -> Plan:
    rows = every = await person.entries(call, way)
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
        was = await editing.mark_of(call, person)
        if old:
            await call.send(person.ref.every(way).by_id(old["id"]).set("value", value))
        else:
            await editing.add(call, person, way, {"label": _LABELS[way], "value": value})
        await editing.save(call)
        await editing.confirm(call, person, way, value)
        call.remember(
            f"Change the {way} of the contact {quoted(person.name)} back.",
            undoing.phone_back if way == "phone" else undoing.email_back,
            left=await editing.mark_of(call, person),
            was=was,
            index=every.index(old) if old else 0,
            value=old and old["value"],
        )
        return editing.named(call, person) | {way: value}

    return Plan(
        f"Change a contact's {way}.",
        {"Contact": person.name, "From": f"{old['value']} ({old['label']})" if old else "None", "To": value},
        run,
        undo=f"Undo {'puts the old one back' if old else 'removes it'}, unless the card has been changed.",
        pin={"name": None, "id": person.id, "replaces": old and old["id"]},
        warnings=["What you send to this person may then go to the new one."],
        subjects=[person.subject],
    )
