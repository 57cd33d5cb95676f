"""An event as it is stored, and one occurrence of it in time."""

import re
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cached_property, lru_cache
from zoneinfo import ZoneInfo

from gateway import clock
from gateway.tools.calendar.calendars import Calendar
from gateway.workers.epoch import from_apple

DAY = 86_400
ANSWERS = {1: "accepted", 2: "declined", 3: "tentative"}
"""An attendee's status in the store, which is one less than EventKit's."""

_STATUSES = {2: "tentative", 3: "cancelled"}
_FLOATING = "_float"
_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)


@lru_cache(maxsize=100)
def zone_named(name: str | None) -> tzinfo | None:
    """None if it is not known."""
    with suppress(ValueError, KeyError, OSError):
        if offset := re.fullmatch(r"(?:GMT|UTC)([+-]\d\d:?\d\d)", name or ""):
            return datetime.strptime(offset[1], "%z").tzinfo
        return ZoneInfo(name or "")
    return None


class Item:
    """A single event, a whole series, or an occurrence that was detached from its series."""

    def __init__(self, row: sqlite3.Row, calendar: Calendar) -> None:
        self.row = row
        self.calendar = calendar
        self.key: int = row["key"]
        self.uid: str = row["UUID"]
        self.title: str = row["summary"] or ""
        self.all_day = bool(row["all_day"])
        self.detached = (row["orig_item_id"] or 0) > 0
        self.repeats = bool(row["has_recurrences"]) and not self.detached
        self.floats = self.all_day or row["start_tz"] == _FLOATING
        """Whether it keeps its time of day wherever the Mac is."""
        self.zone = None if self.floats else zone_named(row["start_tz"]) or UTC

    @property
    def status(self) -> str:
        stored = _STATUSES.get(self.row["status"], "confirmed")
        return "declined" if stored != "cancelled" and ANSWERS.get(self.row["answer"]) == "declined" else stored

    @cached_property
    def first(self) -> datetime:
        return self.wall(self.row["start_date"])

    def wall(self, stored: float) -> datetime:
        """A stored time, as the event's own clock shows it. Floating times are stored as if they were UTC."""
        zone: tzinfo | None = self.zone or UTC
        if self.all_day and self.row["start_date"] % DAY:
            zone = zone_named(self.row["start_tz"])
        return (_EPOCH + timedelta(seconds=stored)).astimezone(zone).replace(tzinfo=None)

    def at(self, wall: datetime) -> Occurrence:
        seconds = max(0, self.row["end_date"] - self.row["start_date"])
        if self.all_day:
            # The stored end is the last second of the last day, or the midnight after it.
            wall, seconds = datetime.combine(wall.date(), time()), max(1, round(seconds / DAY)) * DAY
        start = wall.replace(tzinfo=self.zone).timestamp()
        end = (wall + timedelta(seconds=seconds)).timestamp() if self.floats else start + seconds
        return Occurrence(self, round(start), round(end))

    def cached_at(self, stored: float) -> Occurrence:
        """The cache holds true moments, also for floating events."""
        return self.at(self.clock_at(from_apple(stored) + self.all_day * DAY / 2))

    def clock_at(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, self.zone).replace(tzinfo=None)


@dataclass(frozen=True, slots=True)
class Span:
    """From one Unix time up to another."""

    start: int
    end: int
    all_day: bool

    @property
    def days(self) -> tuple[date, date]:
        """The first and the last."""
        return local(self.start).date(), local(max(self.start, self.end - 1)).date()

    def shown(self) -> dict[str, object]:
        start, end = map(str, self.days) if self.all_day else map(clock.iso, (self.start, self.end))
        return {"start": start, "end": end, "all_day": self.all_day}

    def __str__(self) -> str:
        if self.all_day:
            return " to ".join(f"{day:%A} {day}" for day in dict.fromkeys(self.days)) + ", all day"
        start, end = local(self.start), local(self.end)
        day = "" if end.date() == start.date() else f"{end:%A %Y-%m-%d} "
        return f"{start:%A %Y-%m-%d %H:%M} to {day}{end:%H:%M %Z}"


@dataclass(frozen=True, slots=True)
class Occurrence:
    item: Item
    start: int
    end: int

    @property
    def id(self) -> str:
        return f"{self.item.uid}/{self.start}" if self.item.repeats else self.item.uid

    @property
    def order(self) -> tuple[int, int]:
        return self.start, self.item.key

    @property
    def span(self) -> Span:
        return Span(self.start, self.end, self.item.all_day)

    def touches(self, start: float, end: float) -> bool:
        return self.start < end and (self.end > start or self.start >= start)


def local(moment: float) -> datetime:
    return datetime.fromtimestamp(moment, UTC).astimezone()
