"""Working out a series' occurrences from its rule, for where Calendar's own cache does not reach."""

import re
import sqlite3
import sys
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import chain, islice, takewhile

lazy from dateutil.rrule import rrulestr

from gateway.tools.calendar.items import Item, Occurrence, zone_named

_FREQUENCIES = {1: "DAILY", 2: "WEEKLY", 3: "MONTHLY", 4: "YEARLY"}
_WEEK_STARTS = dict(enumerate(("MO", "TU", "WE", "TH", "FR", "SA", "SU"), 1))
_PARTS = {"D": "BYDAY", "M": "BYMONTHDAY", "O": "BYMONTH", "S": "BYSETPOS"}
_RULES = """
SELECT frequency, interval, week_start, count, end_date, specifier, by_month_months FROM Recurrence WHERE owner_id = ?
"""
_SKIPPED = """
SELECT date FROM ExceptionDate WHERE owner_id = ?1 UNION SELECT orig_date FROM CalendarItem WHERE orig_item_id = ?1
"""


class UnknownRule(Exception):
    """Only Calendar can expand this series: it follows a lunar calendar, say."""


class Series:
    def __init__(self, db: sqlite3.Connection, item: Item) -> None:
        self._db, self.item = db, item
        self._rules = db.execute(_RULES, [item.key]).fetchall()
        self.until = min((item.wall(rule["end_date"]) for rule in self._rules if rule["end_date"]), default=None)

    @cached_property
    def skipped(self) -> set[date]:
        """The days whose occurrence was deleted or detached."""
        rows = self._db.execute(_SKIPPED, [self.item.key])
        return {self.item.wall(stored).date() for (stored,) in rows if stored is not None}

    def between(self, start: float, end: float) -> Iterator[Occurrence]:
        """In order. Raises `UnknownRule`."""
        item = self.item
        # The hours to spare cover a change of the clocks.
        reach = timedelta(hours=3, seconds=max(0, item.row["end_date"] - item.row["start_date"]))
        low, high = item.clock_at(start) - reach, item.clock_at(end) + timedelta(hours=3)
        high = min(high, self.until or high)
        if high < max(low, item.first):
            return
        for wall in takewhile(lambda wall: wall <= high, self._starts(low)):
            if wall >= low and wall.date() not in self.skipped and (found := item.at(wall)).touches(start, end):
                yield found

    def _starts(self, low: datetime) -> Iterator[datetime]:
        item, first = self.item, self.item.first
        gregorian = (item.row["calendar_scale"] or "gregorian").lower() == "gregorian"
        if len(self._rules) != 1 or not gregorian or not (item.floats or zone_named(item.row["start_tz"])):
            raise UnknownRule
        rule = self._rules[0]
        own_weekday = f"D=0{_WEEK_STARTS[first.isoweekday()]}" if rule["frequency"] == 2 else None
        if (period := _period(rule)) and not rule["by_month_months"] and rule["specifier"] in (None, "", own_weekday):
            # Most series are as plain as this, and counting is many times faster than a parsed rule.
            numbers = range(max(0, (low - first) // period), rule["count"] or sys.maxsize)
            yield from (first + number * period for number in numbers)
            return
        try:
            later = rrulestr(_text(rule), dtstart=first if rule["count"] else _shortly_before(low, first, rule))
            # The first occurrence counts even where the rule would not give it.
            yield from islice(chain([first], (each for each in later if each > first)), rule["count"] or None)
        except KeyError, ValueError, IndexError:
            raise UnknownRule from None


def _text(rule: sqlite3.Row) -> str:
    """The store's `D=0MO,+2TU;O=3` is RFC 5545's `BYDAY=MO,+2TU;BYMONTH=3`."""
    parts = dict(part.split("=") for part in (rule["specifier"] or "").split(";") if part)
    if rule["by_month_months"] and "O" not in parts:
        raise UnknownRule
    fields = {
        "FREQ": _FREQUENCIES[rule["frequency"]],
        "INTERVAL": max(1, rule["interval"] or 1),
        "WKST": _WEEK_STARTS.get(rule["week_start"], "MO"),
    } | {_PARTS[key]: re.sub(r"\b0(?=[A-Z])", "", values) for key, values in parts.items()}
    return ";".join(f"{name}={value}" for name, value in fields.items())


def _period(rule: sqlite3.Row) -> timedelta | None:
    """None for months and years, whose length varies."""
    days = {"DAILY": 1, "WEEKLY": 7}.get(_FREQUENCIES.get(rule["frequency"], ""))
    return timedelta(days=days * max(1, rule["interval"] or 1)) if days else None


def _shortly_before(low: datetime, first: datetime, rule: sqlite3.Row) -> datetime:
    """A start whole periods later, which gives the same dates. A birthday without a year starts in 1604."""
    interval = max(1, rule["interval"] or 1)
    if period := _period(rule):
        return first + max(0, (low - first) // period - 1) * period
    years = max(0, (low.year - first.year - 2) // interval) * interval
    return first if (first.month, first.day) == (2, 29) else first.replace(year=first.year + years)
