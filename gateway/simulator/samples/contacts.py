"""Sample people, with numbers as people type them and two who share a name."""

from datetime import datetime
from functools import cache

from gateway.simulator import mirror
from gateway.simulator.apps.contacts import STORE, TOP_STORE, entry, identifier, person, store_image
from gateway.simulator.events.objects import Node, install, node
from gateway.simulator.world import World

_MOBILE, _HOME, _WORK = "_$!<Mobile>!$_", "_$!<Home>!$_", "_$!<Work>!$_"


def fill(world: World) -> None:
    people, top, account = _samples()
    team = node("group", {"id": identifier(1, ":ABGroup"), "name": "Team", "members": [identifier(1), identifier(4)]})
    family = node("group", {"id": identifier(2, ":ABGroup"), "name": "Family", "members": [identifier(3)]})
    install(world, "Contacts", {"unsaved": False}, *people, team, family)
    mirror.replace(world.home / TOP_STORE, top)
    mirror.replace(world.home / STORE, account)


@cache
def _samples() -> tuple[list[Node], bytes, bytes]:
    people = [
        person(
            1,
            "Sample",
            "Colleague",
            entry("phone", 11, _MOBILE, "+1 202 555 0101"),
            entry("email", 12, _WORK, "colleague@example.com"),
            entry("address", 13, _WORK, "1 Sample Street\nSampletown"),
            organization="Example Ltd",
            job_title="Planner",
            note="Prefers mornings.",
        ),
        person(
            2,
            "Sample",
            "Friend",
            entry("phone", 21, _MOBILE, "+1 202 555 0102"),
            entry("email", 22, _HOME, "friend@example.com"),
            birth_date=datetime.fromisoformat("1604-03-04T12:00"),
        ),
        person(
            3,
            "Sample",
            "Fiancée",
            entry("phone", 31, _MOBILE, "(202) 555-0143"),
            entry("phone", 32, _HOME, "020 7946 0958"),
            entry("email", 33, _HOME, "Fiancee@Example.com"),
            birth_date=datetime.fromisoformat("1990-05-06T12:00"),
        ),
        person(4, "Sample", "Namesake", entry("email", 41, _WORK, "namesake@example.com")),
        person(5, "Sample", "Namesake", entry("email", 51, _HOME, "namesake@example.org")),
        person(6, None, None, entry("phone", 61, "Front desk", "202.555.0166"), organization="Example Dental"),
    ]
    return people, store_image([]), store_image(people)
