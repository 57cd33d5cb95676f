"""Finding people and reading their cards, in a number of events that does not depend on how many there are."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from gateway.tools.call import Call
from gateway.tools.lists import exactly_one, pick
from gateway.workers.applescript import Ref, application

CONTACTS = application("Contacts", "com.apple.AddressBook")
PEOPLE = CONTACTS.every("person")

Way = Literal["phone", "email"]


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str

    @property
    def ref(self) -> Ref:
        return PEOPLE.by_id(self.id)

    async def entries(self, call: Call, way: Way) -> list[dict[str, Any]]:
        """Phone numbers or addresses, each with its `id`, `label` and `value`."""
        rows = await call.send(self.ref.every(way).read("label", "value"))
        return [row | {"label": plain_label(row["label"])} for row in rows]


async def find_person(call: Call, name: str | None, id: str | None) -> Person:
    wanted = exactly_one(name=name, id=id)
    people = [Person(row["id"], row["name"] or "") for row in await call.send(PEOPLE.read("name"))]
    return pick(call, "contact", wanted, people, lambda person: person.name, lambda person: person.id)


def plain_label(label: str | None) -> str | None:
    """Contacts writes its built-in labels as `_$!<Mobile>!$_`."""
    return label and re.sub(r"_\$!<(.*)>!\$_", lambda match: match[1].lower(), label)
