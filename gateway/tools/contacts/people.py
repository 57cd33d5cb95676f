"""Finding people and reading their cards, in a number of events that does not depend on how many there are."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from gateway.rules import Subject
from gateway.tools.call import Call
from gateway.tools.lists import exactly_one, fold, pick
from gateway.workers.applescript import Ref, application

CONTACTS = application("Contacts", "com.apple.AddressBook")
PEOPLE = CONTACTS.every("person")

Way = Literal["phone", "email"]


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str
    has_namesake: bool = False

    @property
    def subject(self) -> Subject:
        """A rule for one must not cover another of the same name."""
        return Subject("contact", self.id if self.has_namesake or not self.name.strip() else self.name)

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
    person = pick(call, "contact", wanted, people, lambda each: each.name, lambda each: each.id)
    alike = [each for each in people if fold(person.name) in (fold(each.name), fold(each.id))]
    return Person(person.id, person.name, has_namesake=len(alike) > 1)


def plain_label(label: str | None) -> str | None:
    """Contacts writes its built-in labels as `_$!<Mobile>!$_`."""
    return label and re.sub(r"_\$!<(.*)>!\$_", lambda match: match[1].lower(), label)
