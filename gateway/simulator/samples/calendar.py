"""Sample calendars around today, with one of each kind of event that needs care."""

import time
from datetime import date, datetime, timedelta
from functools import cache

from gateway.simulator.apps.calendar import attendee, calendar, event, furnish
from gateway.simulator.calendar_store import store_image
from gateway.simulator.events.objects import Node
from gateway.simulator.world import World


def fill(world: World) -> None:
    furnish(world, *_samples(datetime.now().astimezone().date(), time.tzname))


@cache
def _samples(today: date, zone: object) -> tuple[list[Node], bytes]:
    """`zone` only keeps the cached stores apart."""

    def at(days: int, hour: float = 0) -> datetime:
        return datetime.fromisoformat(str(today)) + timedelta(days=days, hours=hour)

    colleague = attendee("Sample Colleague", "colleague@example.com")
    calendars = [
        calendar(
            "Calendar",
            event(1, "Dentist", at(1, 15), location="Example Dental"),
            event(2, "Sample trip", at(3), 72, allday_event=True),
            event(3, "Lunch", at(-2, 12)),
            event(4, "Lunch", at(2, 12)),
        ),
        calendar(
            "Work",
            event(
                5, "Budget meeting", at(0, 14), 1, colleague, location="Room 1", description="Bring the sample figures."
            ),
            event(6, "Weekly review", at(-28, 9), 0.5, recurrence="FREQ=WEEKLY", excluded=[at(14, 9)]),
            event(7, "Weekly review", at(8, 11), 0.5, detached=[6, at(7, 9)]),
            event(8, "Sales pitch", at(1, 10), answer="declined"),
            event(9, "Old workshop", at(1, 11), status="cancelled"),
            account="Example Ltd",
        ),
        calendar("Family", event(10, "Sample dinner", at(2, 19), 2), shared=True),
        calendar(
            "Birthdays",
            event(11, "Sample birthday", at(20), 24, allday_event=True, recurrence="FREQ=YEARLY", availability=1),
            account="Other",
            writable=False,
        ),
    ]
    return calendars, store_image(calendars)
