"""The actions that read contacts."""

import asyncio
import unicodedata
from typing import Any

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.contacts import tool
from gateway.tools.contacts.handles import bare, same
from gateway.tools.contacts.people import CONTACTS, PEOPLE, find_person, plain_label
from gateway.tools.lists import Cursor, Limit, fold, page, pick
from gateway.workers.applescript import its

_GROUPS = CONTACTS.every("group")
_NO_YEAR = 1604
"""The year of a birthday that was entered without one."""


@tool.action(Tier.READ)
async def list_(call: Call, limit: Limit = 30, cursor: Cursor | None = None) -> object:
    """List people by name."""
    return _by_name(await call.send(PEOPLE.read("name")), limit, cursor)


@tool.action(Tier.READ)
async def search(call: Call, query: Name, limit: Limit = 30, cursor: Cursor | None = None) -> object:
    """Find by name, firm, phone or email.

    Every word must occur, in any order. Letter case, accents and a number's punctuation are ignored.
    """
    words, number = _plain(query).split(), bare(query)
    if not words:
        raise CallError("invalid_arguments", "query is blank.", "")
    ways = {"phones": its.every("phone").prop("value"), "emails": its.every("email").prop("value")}
    rows = await call.send(PEOPLE.read("name", "nickname", "organization", key="id", **ways))

    def matches(row: dict[str, Any]) -> bool:
        text = _plain(" ".join(filter(None, (row["name"], row["nickname"], row["organization"], *row["emails"]))))
        if all(word in text for word in words):
            return True
        phones = map(bare, filter(None, row["phones"]))
        return number.lstrip("+").isdigit() and any(number in phone or same(number, phone) for phone in phones)

    return _by_name(await asyncio.to_thread(lambda: list(filter(matches, rows))), limit, cursor)


@tool.action(Tier.READ)
async def get(call: Call, name: Name | None = None, id: Name | None = None) -> object:
    """Read one person's card.

    A birthday without a year is written as `--03-04`.
    """
    person = await find_person(call, name, id)
    texts = "first name", "last name", "nickname", "organization", "job title", "note"
    card = await call.send(person.ref.read(*texts, "birth date"))
    addresses = await call.send(person.ref.every("address").read("label", "formatted address"))
    born = card["birth date"]
    return {
        "id": person.id,
        "name": person.name,
        **{text.replace(" ", "_"): card[text] for text in texts},
        "birthday": born and (f"--{born:%m-%d}" if born.year == _NO_YEAR else born.date().isoformat()),
        "phones": await person.entries(call, "phone"),
        "emails": await person.entries(call, "email"),
        "addresses": [{"label": plain_label(row["label"]), "value": row["formatted address"]} for row in addresses],
    }


@tool.action(Tier.READ)
async def groups(call: Call, limit: Limit = 100, cursor: Cursor | None = None) -> object:
    """List groups."""
    return page(await call.send(_GROUPS.read("name")), limit, cursor, dict)


@tool.action(Tier.READ)
async def group_members(call: Call, name: Name, limit: Limit = 100, cursor: Cursor | None = None) -> object:
    """List a group's people."""
    known = await call.send(_GROUPS.read("name"))
    group = pick(call, "group", name, known, lambda row: row["name"] or "", lambda row: row["id"])
    return _by_name(await call.send(_GROUPS.by_id(group["id"]).every("person").read("name")), limit, cursor)


def _plain(text: str) -> str:
    folded = unicodedata.normalize("NFKD", fold(text))
    return folded if folded.isascii() else "".join(each for each in folded if not unicodedata.combining(each))


def _by_name(rows: list[dict[str, Any]], limit: int, cursor: str | None) -> object:
    return page(sorted(rows, key=lambda row: (_plain(row["name"] or ""), row["id"])), limit, cursor, dict)
