"""Sample reminders around today, in two accounts."""

import time
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path

from gateway.simulator.apps.reminders import account, furnish, list_, reminder, store_images
from gateway.simulator.events.objects import Node
from gateway.simulator.world import World


def fill(world: World) -> None:
    furnish(world, *_samples(datetime.now().astimezone().date(), time.tzname))


@cache
def _samples(today: date, zone: object) -> tuple[list[Node], dict[Path, bytes]]:
    """`zone` only keeps the cached stores apart."""

    def at(days: int, hour: int = 0) -> datetime:
        return datetime.fromisoformat(str(today)) + timedelta(days=days, hours=hour)

    own = list_(
        101,
        "Reminders",
        reminder(1, "Pay the sample bill", at(-1, 17), body="Reference 0000", priority=1),
        reminder(2, "Water the plants", at(0), all_day=True, weekly=True),
        reminder(3, "Plan the trip"),
        reminder(4, "Book the train", parent=3),
        reminder(5, "Return the books", at(-5), all_day=True, completed=True),
        reminder(6, "Cancelled errand", at(-2), deleted=True),
        reminder(7, "Call back"),
    )
    groceries = list_(102, "Groceries", reminder(8, "Milk"), shared=True)
    work = list_(103, "Work", reminder(9, "Send the sample report", at(1, 12), flagged=True), reminder(10, "Call back"))
    accounts = [account(201, "iCloud", own, groceries), account(202, "Example Ltd", work)]
    return accounts, store_images(accounts)
