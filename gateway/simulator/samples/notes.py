"""Sample notes, with one of each kind that needs care."""

from datetime import datetime, timedelta

from gateway.simulator.apps.notes import folder, identifier, note
from gateway.simulator.events.objects import install, node
from gateway.simulator.world import World

_CHECKLIST = "<div>Packing list</div>\n<ul>\n<li>Passport</li>\n<li>Charger</li>\n</ul>\n"


def fill(world: World) -> None:
    day = [datetime.now().astimezone() - timedelta(days=ago) for ago in range(11)]
    scan = node("attachment", {"id": identifier("Attachment", 1), "name": "sample-receipt.pdf"})
    icloud = node(
        "account",
        {"id": identifier("Account", 1), "name": "iCloud"},
        folder(
            1,
            "Notes",
            note(1, "Groceries\nMilk\nEggs\nCoffee", day[1]),
            note(2, "Packing list\nPassport\nCharger", day[2], body=_CHECKLIST),
            note(3, "Receipt\nA sample scan", day[3], scan),
            note(4, "Diary\nA sample secret", day[4], password_protected=True),
        ),
        folder(
            2,
            "Work",
            note(5, "Meeting notes\nAgree on the sample budget.", day[5]),
            folder(3, "Archive", note(6, "Meeting notes\nLast year's sample plan.", day[6])),
        ),
        folder(4, "Family", note(7, "Holiday ideas\nThe coast, or the hills", day[7], shared=True), shared=True),
        folder(5, "Recently Deleted", note(8, "Old draft\nNo longer needed", day[8]), trash=True),
    )
    local = node(
        "account",
        {"id": identifier("Account", 2), "name": "On My Mac"},
        folder(6, "Notes", note(9, "Soup recipe\nOnions, stock and time", day[9])),
        folder(7, "Scratch"),
        folder(8, "Recently Deleted", trash=True),
    )
    install(world, "Notes", {}, icloud, local)
