"""Calendar and Notes through /mcp, on 10,000 events and 5,000 notes and on a tenth of that.

Run it with `python -m tests.benchmarks.calendar_notes`.
"""

import random
import sqlite3
import tempfile
import time
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from gateway.simulator.apps import calendar, notes
from gateway.simulator.calendar_store import STORE
from gateway.simulator.events.backend import journal_path
from gateway.simulator.events.objects import install, node
from tests.support.events import sent
from tests.support.gateways import ProcessGateway

ROUNDS = 15
WORDS = ["budget", "review", "lunch", "planning", "visit", "call", "design", "report", "travel", "team"]
TODAY = datetime.now().astimezone().replace(hour=0, minute=0, second=0, microsecond=0, tzinfo=None)
PAGES = {
    "calendar, a year from today": ("apple_calendar.events", {"start": "today", "end": f"{TODAY + timedelta(365):%F}"}),
    "calendar, beyond the cache": ("apple_calendar.events", {"start": "2080-01-01", "end": "2080-12-31"}),
    "notes": ("apple_notes.list", {}),
}
SCAN = "SELECT ROWID FROM CalendarItem WHERE summary LIKE ?1 OR description LIKE ?1"


def furnish(world, events):
    """Events from four years ago to one year ahead. One in a hundred repeats, and half of those still do."""
    chance = random.Random(events)

    def text(words):
        return " ".join(chance.choices(WORDS, k=words))

    def event(number):
        start = TODAY + timedelta(days=chance.randint(-1460, 365), hours=chance.randint(8, 17))
        rule = {0: "FREQ=WEEKLY", 100: "FREQ=WEEKLY;COUNT=20"}.get(number % 200)
        title = f"{text(2)} #{number}."
        guests = [calendar.attendee("Sample Guest", "guest@example.com")] * (number % 3)
        return calendar.event(10_000 + number, title, start, 1, *guests, description=text(40), recurrence=rule)

    calendar.furnish(world, [calendar.calendar("Calendar", *map(event, range(1, events + 1)))])
    written = [
        notes.note(number, f"Note #{number}.\n{text(80)}", TODAY - timedelta(hours=chance.randint(0, 30_000)))
        for number in range(1, events // 2 + 1)
    ]
    install(world, "Notes", {}, node("account", {"id": "A", "name": "iCloud"}, notes.folder(1, "Notes", *written)))


def milliseconds(*jobs):
    """The jobs take turns, so that a busy machine slows them alike."""
    times = [[] for _ in jobs]
    for _ in range(ROUNDS):
        for job, taken in zip(jobs, times, strict=True):
            began = time.perf_counter()
            job()
            taken.append(1000 * (time.perf_counter() - began))
    return [median(each) for each in times]


def first_page(me, action, arguments):
    assert len(me.ok(action, limit=20, **arguments)["items"]) == 20


def scan(world, query):
    with closing(sqlite3.connect(world.home / STORE)) as db:
        return db.execute(SCAN, [f"%{query}%"]).fetchall()


def apple_events(me):
    actions = {
        "calendar week": lambda: me.ok("apple_calendar.week"),
        "calendar create_event": lambda: me.ok("apple_calendar.create_event", title="Benchmark"),
        "calendar modify_event": lambda: me.approved("apple_calendar.modify_event", title="Benchmark", hour=12),
        "calendar delete_event": lambda: me.approved("apple_calendar.delete_event", title="Benchmark"),
        "notes list": lambda: me.ok("apple_notes.list"),
        "notes search": lambda: me.ok("apple_notes.search", query="#77."),
        "notes read": lambda: me.ok("apple_notes.read", title="Note #77."),
    }
    for name, action in actions.items():
        journal_path(me.gateway.world).write_bytes(b"")
        action()
        yield name, len(sent(me.gateway.world))


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessGateway(Path(folder, "small")) as small,
        ProcessGateway(Path(folder, "large")) as large,
    ):
        furnish(small.world, 1_000)
        furnish(large.world, 10_000)
        agents = small.agent(), large.agent()
        print("First page of 20: small, large, ratio (the aim is 2 at most)")
        for name, (action, arguments) in PAGES.items():
            few, many = milliseconds(*(partial(first_page, me, action, arguments) for me in agents))
            print(f"  {name:30}{few:7.1f} ms{many:7.1f} ms{many / few:6.1f}")
        print("Calendar search on the large set: bare scan, search, ratio (the aim is 3 at most)")
        for query in ("#77.", "budget", "été"):
            search = partial(agents[1].ok, "apple_calendar.search", query=query)
            bare, ours = milliseconds(partial(scan, large.world, query), search)
            print(f"  {query:30}{bare:7.1f} ms{ours:7.1f} ms{ours / bare:6.1f}")
        print("Apple events: small, large")
        for (name, few), (_, many) in zip(*map(apple_events, agents), strict=True):
            print(f"  {name:30}{few:7}{many:10}")


if __name__ == "__main__":
    main()
