"""The actions that read events."""

import re
from datetime import date, timedelta
from itertools import islice

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools import dates
from gateway.tools.arguments import Name
from gateway.tools.calendar import tool
from gateway.tools.calendar.agenda import MOMENT, Agenda, consult
from gateway.tools.calendar.calendars import Calendar
from gateway.tools.calendar.items import DAY, Item, Occurrence
from gateway.tools.call import Call
from gateway.tools.dates import Day, DayOrMoment, When
from gateway.tools.lists import Cursor, Limit, bad_cursor, listing, page
from gateway.tools.words import Words

_PAGE = 50
_NOTES = 300
_ATTENDEES = 20


@tool.action(Tier.READ)
async def list_(call: Call, limit: Limit = 100, cursor: Cursor | None = None) -> object:
    """List calendars.

    `cal_name` in other actions takes a calendar's id, its name, or `account/name`.
    """

    def show(calendar: Calendar) -> dict[str, object]:
        flags = {"shared": calendar.shared, "read_only": calendar.read_only}
        return {"id": calendar.id, "name": calendar.name, "account": calendar.account, **flags}

    calendars = await consult(call, lambda agenda: [each for each in agenda.calendars if not each.internal])
    return page(calendars, limit, cursor, show)


@tool.action(Tier.READ)
async def today(call: Call, cal_name: Name | None = None, limit: Limit = _PAGE, cursor: Cursor | None = None) -> object:
    """Today's events."""
    return await _days(call, dates.today(), 1, cal_name, limit, cursor)


@tool.action(Tier.READ)
async def tomorrow(
    call: Call, cal_name: Name | None = None, limit: Limit = _PAGE, cursor: Cursor | None = None
) -> object:
    """Tomorrow's events."""
    return await _days(call, dates.today() + timedelta(days=1), 1, cal_name, limit, cursor)


@tool.action(Tier.READ)
async def week(call: Call, cal_name: Name | None = None, limit: Limit = _PAGE, cursor: Cursor | None = None) -> object:
    """Seven days' events, from today."""
    return await _days(call, dates.today(), 7, cal_name, limit, cursor)


@tool.action(Tier.READ)
async def date_events(
    call: Call, date: Day, cal_name: Name | None = None, limit: Limit = _PAGE, cursor: Cursor | None = None
) -> object:
    """One day's events."""
    return await _days(call, date.day, 1, cal_name, limit, cursor)


@tool.action(Tier.READ)
async def events(
    call: Call,
    start: DayOrMoment,
    end: DayOrMoment,
    cal_name: Name | None = None,
    declined: bool = False,
    limit: Limit = _PAGE,
    cursor: Cursor | None = None,
) -> object:
    """Events in any range.

    The range includes the day `end`, and may be 100 years long. Like the lists of days, it has each occurrence
    of a series, and events that began earlier and still run. An all-day event's `end` is its last day.
    Declined and cancelled events are left out unless `declined` is true.

    Calendar's own cache gives the repeats for about two years each way, and the rules give the rest. A series
    whose rule is not understood, such as a lunar birthday, is then named in `unexpanded`, and the list is partial.
    How the store writes rules and attendees' answers is known from public reports, and is unconfirmed on a Mac.
    """
    return await _events(call, *bounds(start, end, years=100), cal_name, limit, cursor, declined)


@tool.action(Tier.READ)
async def search(
    call: Call, query: Name, cal_name: Name | None = None, limit: Limit = 20, cursor: Cursor | None = None
) -> object:
    """Find by title, place or notes.

    The latest come first. A series appears once, as its next occurrence. Every word must occur, in any order
    and letter case. Double quotes keep a phrase together.
    """
    words = Words(query)

    def read(agenda: Agenda) -> object:
        keys = agenda.matching(words)
        return page(keys, limit, cursor, lambda key: shown(agenda, agenda.upcoming(*agenda.keyed([key]))))

    return await consult(call, read, cal_name)


@tool.action(Tier.READ)
async def get(call: Call, title: Name | None = None, id: Name | None = None) -> object:
    """Read one event in full.

    Lists shorten long notes and long rows of attendees, and mark the event as `shortened`.
    """
    return await consult(call, lambda agenda: shown(agenda, agenda.resolve(title, id), whole=True))


def bounds(start: When, end: When, *, years: int) -> tuple[float, float]:
    first, last = start.start.timestamp(), end.end.timestamp()
    if last <= first:
        raise CallError("invalid_arguments", "end is not after start.", "")
    if last - first > years * 366 * DAY:
        raise CallError("invalid_arguments", f"The range is longer than {years * 12} months.", "Ask for it in parts.")
    return first, last


def shown(agenda: Agenda, event: Occurrence, *, whole: bool = False) -> dict[str, object]:
    item, row = event.item, event.item.row
    notes, people = row["description"] or "", agenda.attendees(item)
    shortened = not whole and (len(notes) > _NOTES or len(people) > _ATTENDEES)
    details = {
        "location": location(item),
        "notes": notes[:_NOTES] if shortened else notes,
        "url": row["url"] or row["conference_url"],
        "attendees": people[:_ATTENDEES] if shortened else people,
        "time_zone": not item.floats and row["start_tz"],
        "repeats": item.repeats or item.detached,
        "status": item.status != "confirmed" and item.status,
        "shortened": shortened,
    }
    basics = {"id": event.id, "title": item.title, **event.span.shown(), "calendar": item.calendar.name}
    return basics | {name: value for name, value in details.items() if value}


def location(item: Item) -> str:
    place, address = item.row["place"] or "", item.row["address"] or ""
    return place if address in place else f"{place}\n{address}".strip()


async def _days(call: Call, first: date, days: int, cal_name: str | None, limit: int, cursor: str | None) -> object:
    start, end = (dates.start_of(first + timedelta(days=n)).timestamp() for n in (0, days))
    return await _events(call, start, end, cal_name, limit, cursor, False)


async def _events(
    call: Call, start: float, end: float, cal_name: str | None, limit: int, cursor: str | None, declined: bool
) -> object:
    after = None
    if cursor:
        if not (match := re.fullmatch(rf"({MOMENT}):([0-9]+)", cursor)):
            raise bad_cursor()
        after = int(match[1]), int(match[2])

    def read(agenda: Agenda) -> object:
        found = list(islice(agenda.onward(start, end, after, declined), limit + 1))
        more = "{}:{}".format(*found[limit - 1].order) if len(found) > limit else None
        result = listing([shown(agenda, each) for each in found[:limit]], more)
        missing = [{"id": item.uid, "title": item.title} for item in agenda.unexpanded.values()]
        return result | {"partial": True, "unexpanded": missing} if missing else result

    return await consult(call, read, cal_name)
