"""Finding free time."""

import math
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Annotated

from pydantic import Field

from gateway import clock
from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.calendar import tool
from gateway.tools.calendar.agenda import Agenda, consult
from gateway.tools.calendar.items import Occurrence, Span, local
from gateway.tools.calendar.reading import bounds
from gateway.tools.call import Call
from gateway.tools.dates import DayOrMoment, When
from gateway.tools.lists import Cursor, Limit, page

_FREE, _AWAY = 1, 3
Boundary = Annotated[int, Field(ge=0, le=24)]


@tool.action(Tier.READ)
async def free_slots(
    call: Call,
    start: DayOrMoment,
    end: DayOrMoment | None = None,
    duration: Annotated[float, Field(ge=0, le=24)] = 0.5,
    from_hour: Boundary | None = None,
    to_hour: Boundary | None = None,
    cal_name: Name | None = None,
    limit: Limit = 50,
    cursor: Cursor | None = None,
) -> object:
    """Free gaps of at least `duration`.

    Without `end` it covers the day of `start`, and at most a year. Every day counts, from 9 to 17 unless hours
    are given or the range has a time of day. A range that is under way starts now.

    Declined and cancelled events and those marked as free take no time. Nor do all-day events, unless they are
    marked as unavailable: each gap names those of its day in `all_day_events`. The store's codes for these
    marks are taken to be EventKit's, which is unconfirmed on a Mac.
    """
    first, last = bounds(start, end or When(start.start, False), years=1)
    if first < clock.now() < last:
        first = math.ceil(clock.now() / 60) * 60
    opens, closes = (0, 24) if start.has_time or (end and end.has_time) else (9, 17)
    opens, closes = opens if from_hour is None else from_hour, closes if to_hour is None else to_hour
    if closes <= opens:
        raise CallError("invalid_arguments", f"to_hour ({closes}) is not after from_hour ({opens}).", "")

    def read(agenda: Agenda) -> object:
        events = agenda.between(first, last)
        if unsure := [item.title for item in agenda.unexpanded.values() if not item.all_day]:
            message = "A repeating event cannot be worked out that far from today, so free time there is not known."
            raise CallError("unsupported", message, "Ask about nearer dates.", private="; ".join(unsure))
        busy = [each for each in events if _blocks(each)]
        gaps = (gap for hours in _open_hours(first, last, opens, closes) for gap in _gaps(*hours, busy))

        def show(gap: Span) -> dict[str, object]:
            titles = [each.item.title for each in events if each.item.all_day and each.touches(gap.start, gap.end)]
            times = {"start": clock.iso(gap.start), "end": clock.iso(gap.end), "minutes": (gap.end - gap.start) // 60}
            return times | ({"all_day_events": titles} if titles else {})

        return page(
            [gap for gap in gaps if gap.end - gap.start >= max(60, round(duration * 3600))], limit, cursor, show
        )

    return await consult(call, read, cal_name)


def _blocks(event: Occurrence) -> bool:
    marked = event.item.row["availability"]
    return bool(marked == _AWAY if event.item.all_day else marked != _FREE) and event.end > event.start


def _open_hours(first: float, last: float, opens: int, closes: int) -> Iterator[tuple[int, int]]:
    if closes - opens == 24:
        yield int(first), int(last)
        return
    midnight = datetime.combine(local(first).date(), time())
    while midnight.timestamp() < last:
        start, end = ((midnight + timedelta(hours=hour)).timestamp() for hour in (opens, closes))
        yield int(max(start, first)), int(min(end, last))
        midnight += timedelta(days=1)


def _gaps(start: int, end: int, busy: list[Occurrence]) -> Iterator[Span]:
    for event in busy:
        if event.start >= end:
            break
        if event.start > start:
            yield Span(start, event.start, False)
        start = max(start, event.end)
    yield Span(start, end, False)
