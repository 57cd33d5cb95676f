"""Taking changes to contacts back."""

from typing import Any

from gateway.tools import marks
from gateway.tools.call import Call
from gateway.tools.contacts import editing, tool
from gateway.tools.contacts.people import PEOPLE, Person, Way
from gateway.tools.plan import Plan

REMADE = (
    "It is a new card, with a new id, in the default account. Its picture, groups, linked cards, social and"
    " messaging profiles, and dates other than the birthday are not restored."
)


@tool.inverse(like="delete")
async def delete_created(call: Call, left: str) -> Plan:
    person = await _as_left(call, left)
    facts = editing.facts_of(person.name, (await editing.card_of(call, person))[1])
    return Plan("Delete a contact that this agent added.", facts, lambda: editing.remove(call, person), undo=None)


@tool.inverse(like="update_phone")
async def phone_back(call: Call, left: str, was: str, index: int, value: str | None) -> Plan:
    return await _putting_back(call, "phone", left, was, index, value)


@tool.inverse(like="update_email")
async def email_back(call: Call, left: str, was: str, index: int, value: str | None) -> Plan:
    return await _putting_back(call, "email", left, was, index, value)


@tool.inverse(like="create")
async def add_again(call: Call, was: str, name: str, details: dict[str, Any], entries: dict[str, Any]) -> Plan:
    if await call.send(PEOPLE.by_id(marks.id_in(was)).exists()):
        raise marks.back_already("contact")

    async def run() -> object:
        person = await editing.make(call, details, entries)
        call.restored(was, await editing.mark_of(call, person))
        return editing.named(call, person)

    facts = editing.facts_of(name, entries)
    return Plan("Add a deleted contact again.", facts, run, undo="Delete the contact.", warnings=[REMADE])


async def _putting_back(call: Call, way: Way, left: str, was: str, index: int, value: str | None) -> Plan:
    """The entry is known by its place, since it has a new id on a card that was made again."""
    person = await _as_left(call, left)
    rows = await person.entries(call, way)
    entry = person.ref.every(way).by_id(rows[index]["id"])

    async def run() -> object:
        await call.send(entry.set("value", value) if value else entry.delete())
        await editing.save(call)
        if value:
            await editing.confirm(call, person, way, value)
        elif await call.send(entry.exists()):
            raise editing.unconfirmed(f"remove the {way}")
        call.restored(was, await editing.mark_of(call, person))
        return editing.named(call, person)

    facts = {"Contact": person.name, "From": rows[index]["value"], "To": value or "None"}
    return Plan(f"Change a contact's {way} back.", facts, run, undo="Change it again.")


async def _as_left(call: Call, left: str) -> Person:
    person = Person(marks.id_in(left), "")
    if not await call.send(person.ref.exists()) or await editing.mark_of(call, person) != left:
        raise marks.changed_since("contact")
    return Person(person.id, await call.send(person.ref.get("name")) or "")
