"""From the ways in which an agent can give an event's time to the times that Calendar is sent."""

from datetime import date, datetime, timedelta
from typing import Annotated

from pydantic import Field

from gateway.errors import CallError
from gateway.tools import dates
from gateway.tools.calendar.items import Occurrence, Span, local
from gateway.tools.calendar.repeats import Series
from gateway.tools.dates import When

Hour = Annotated[float, Field(ge=0, lt=24)]
Hours = Annotated[float, Field(ge=0, le=24 * 366)]


def at_hour(day: date, hour: float) -> When:
    try:
        return dates.parse("{}T{:02}:{:02}".format(day, *divmod(round(hour * 60), 60)))
    except ValueError as error:
        raise _invalid(f"hour: {error}") from None


def span(start: When, hour: float | None, end: When | None, duration: float | None, usual: Span | None) -> Span:
    """A start without a time makes it all-day. If no length is given, it is that of `usual`, or one hour or day."""
    if end and duration is not None:
        raise _invalid("Give end or duration, not both.")
    if hour is not None:
        if start.has_time:
            raise _invalid("Give hour or a start with a time, not both.")
        start = at_hour(start.day, hour)
    all_day, first = not start.has_time, int(start.start.timestamp())
    if (end and end.has_time == all_day) or (all_day and duration is not None):
        raise _invalid(
            "A timed event needs a time in start and end. An all-day event takes only days, and no duration."
        )
    usual = usual if usual and usual.all_day == all_day else None
    if end:
        last = int(end.end.timestamp())
    elif all_day:
        further = usual.days[1] - usual.days[0] if usual else timedelta()
        last = int(dates.start_of(start.day + further + timedelta(days=1)).timestamp())
    elif duration is not None:
        last = first + round(duration * 60) * 60
    else:
        last = first + (usual.end - usual.start if usual else 3600)
    if last < first + all_day:
        raise _invalid("end is before start.")
    return Span(first, last, all_day)


def moved(old: Span, start: When | None, hour: float | None, end: When | None, duration: float | None) -> Span:
    """What is not given stays: a new day keeps the time of day, and a new start the length."""
    began = local(old.start)
    if start is None:
        start = When(began, not old.all_day and hour is None)
    elif not (start.has_time or old.all_day or hour is not None or (end and not end.has_time)):
        hour = began.hour + began.minute / 60
    return span(start, hour, end, duration, old)


def first_of_series(series: Series, event: Occurrence, new: Span) -> Span:
    """Where a series must start for `event` to move to `new`. Anything but a new time of day could lose occurrences."""
    item = series.item
    was, wall = item.clock_at(event.start), item.clock_at(new.start)
    early, late = sorted((was.time(), wall.time()))
    crosses_end = series.until is not None and early <= series.until.time() < late
    if wall.date() != was.date() or new.all_day != item.all_day or crosses_end or (series.skipped and wall != was):
        message = "A series can only get a new time of day, and only if that adds, restores and drops no occurrence."
        raise CallError("unsupported", message, "The owner can change it in Calendar.")
    start = item.at(datetime.combine(item.first.date(), wall.time())).start
    if new.all_day:
        return span(When(local(start), False), None, None, None, new)
    return Span(start, start + new.end - new.start, False)


def properties(span: Span) -> dict[str, object]:
    """Calendar ends an all-day event on the last second of its last day."""
    start, end = (local(moment).replace(tzinfo=None) for moment in (span.start, span.end - span.all_day))
    if not span.all_day and (start.timestamp(), end.timestamp()) != (span.start, span.end):
        message = "It starts or ends in the hour that repeats when the clocks go back, which scripts cannot name."
        raise CallError("unsupported", message, "Choose a time outside that hour.")
    return {"allday event": span.all_day, "start date": start, "end date": end}


def pinned(span: Span) -> dict[str, object]:
    shown = span.shown()
    return {"start": shown["start"], "end": shown["end"], "hour": None, "duration": None}


def _invalid(message: str) -> CallError:
    return CallError("invalid_arguments", message, "")
