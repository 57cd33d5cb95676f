"""Argument types for days and moments, as people and models write them, in the Mac's own zone."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Annotated

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

from gateway import clock

_FORM = "Write it as 2027-03-04, 2027-03-04T15:30 or tomorrow 15:30"
_RELATIVE = {"yesterday": -1, "today": 0, "tomorrow": 1}
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"

_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[a-z]{3,9})\.?", r"(?P<year>\d{4})"
_DAYS = (
    r"(?P<relative>yesterday|today|tomorrow)",
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<iso>\d{8}|\d{4}-?w\d\d-?\d)",
    rf"{_DAY}(?: of |[ -]){_MONTH}(?:,? |-){_YEAR}",
    rf"{_MONTH} {_DAY},? {_YEAR}",
    rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_YEAR}",
)
_WEEKDAY = r"(?:(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\.?,? )?"
_TIME = (
    r"(?P<hour>\d\d?)(?::?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?(?: ?(?P<zone>z|utc|gmt|[+-]\d\d(?::?[0-5]\d){0,2}))?"
)


@dataclass(frozen=True, slots=True)
class When:
    start: datetime
    """With the Mac's offset. For a day, its first moment."""
    has_time: bool

    @property
    def day(self) -> date:
        return self.start.date()

    @property
    def end(self) -> datetime:
        """For the far end of a range: the moment itself, or the first moment after the day."""
        return self.start if self.has_time else start_of(self.day + timedelta(days=1))

    @property
    def local(self) -> datetime:
        """Without a zone, as Apple events take it."""
        return self.start.replace(tzinfo=None)

    @property
    def pin(self) -> str:
        """For `Plan.pin`, so that `tomorrow` still means the same day when it is approved after midnight."""
        return self.start.isoformat() if self.has_time else self.day.isoformat()


def today() -> date:
    return _at(clock.now()).date()


def start_of(day: date) -> datetime:
    return _at(datetime.combine(day, time()).timestamp())


def parse(typed: object) -> When:
    """Raises ValueError, with the cause and the fix."""
    if not isinstance(typed, str) or len(typed) > 100:
        raise ValueError(f"It should be a date as text. {_FORM}")
    text = re.sub(r"\bnoon\b", "12:00", " ".join(typed.lower().split()))
    if text == "now":
        return When(_at(int(clock.now())), True)
    for pattern in _DAYS:
        day_first = rf"{_WEEKDAY}{pattern}(?:(?P<joint>t|,? at |,? )(?P<time>.+))?"
        time_first = rf"(?P<time>\d.*?),? (?:on )?{_WEEKDAY}{pattern}"
        if match := re.fullmatch(day_first, text, re.ASCII) or re.fullmatch(time_first, text, re.ASCII):
            parts = match.groupdict("")
            day = _day(parts)
            if not parts["time"]:
                return When(start_of(day), False)
            return When(_moment(day, parts["time"], iso=parts.get("joint") == "t"), True)
    raise ValueError(f"That is not a whole date with a four-digit year. {_FORM}")


def _at(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp).astimezone()


def _number(word: str, names: str) -> int:
    for number, name in enumerate(names.split(), 1):
        if name.startswith(word):
            return number
    raise ValueError(f"{word!r} is not the English name of a month or weekday")


def _day(parts: dict[str, str]) -> date:
    if "first" in parts:
        low, high = sorted((int(parts["first"]), int(parts["second"])))
        if 0 < low < high <= 12:
            year = parts["year"]
            raise ValueError(f"That date is ambiguous. Write {year}-{low:02}-{high:02} or {year}-{high:02}-{low:02}")
        parts = parts | {"month": str(low), "day": str(high)}
    try:
        if "relative" in parts:
            day = today() + timedelta(days=_RELATIVE[parts["relative"]])
        elif "iso" in parts:
            day = date.fromisoformat(parts["iso"].upper())
        else:
            month = int(parts["month"]) if parts["month"].isdigit() else _number(parts["month"], _MONTHS)
            day = date(int(parts["year"]), month, int(parts["day"]))
    except ValueError as error:
        raise ValueError(f"There is no such date: {error}") from None
    if not 1900 <= day.year <= 9000:
        raise ValueError("The year should be from 1900 to 9000")
    if parts["weekday"] and _number(parts["weekday"], _WEEKDAYS) != day.isoweekday():
        raise ValueError(f"{day} is a {_WEEKDAYS.split()[day.weekday()].title()}. Correct the date or the weekday")
    return day


def _moment(day: date, text: str, *, iso: bool) -> datetime:
    match = re.fullmatch(_TIME, text, re.ASCII)
    if not match or not (iso or match["minute"] or match["half"]):
        raise ValueError("Write the time as 15:30 or 3:30 pm, and any zone as Z or an offset such as +01:00")
    hour, minute, second = (int(match[name] or 0) for name in ("hour", "minute", "second"))
    micro = int((match["fraction"] or "").ljust(6, "0")[:6])
    if minute > 59 or second > 59 or (hour, minute, second, micro) > (24, 0, 0, 0):
        raise ValueError("There is no such time of day")
    if match["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("With am or pm, the hour should be from 1 to 12")
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    wall = datetime.combine(day, time(0, minute, second, micro)) + timedelta(hours=hour)
    if zone := match["zone"]:
        return datetime.fromisoformat(wall.isoformat() + ("Z" if zone.isalpha() else zone)).astimezone()
    first, other = _at(wall.timestamp()), _at(wall.replace(fold=1).timestamp())
    if first.replace(tzinfo=None) != wall:
        raise ValueError(f"The Mac's clocks skip that time when they go forward. Did you mean {first.isoformat()}?")
    if first != other:
        raise ValueError(f"The Mac's clocks show that time twice. Write {first.isoformat()} or {other.isoformat()}")
    return first


def _only_day(typed: object) -> When:
    if (when := parse(typed)).start != start_of(when.day):
        raise ValueError("It should be a day without a time, such as 2027-03-04")
    return When(when.start, False)


def _only_moment(typed: object) -> When:
    if not (when := parse(typed)).has_time:
        raise ValueError(f"It needs a time of day, such as {when.day}T15:30")
    return when


_STRING = WithJsonSchema({"type": "string"})
_PINNED = PlainSerializer(lambda when: when.pin, return_type=str)

Day = Annotated[When, PlainValidator(_only_day), _PINNED, _STRING]
Moment = Annotated[When, PlainValidator(_only_moment), _PINNED, _STRING]
DayOrMoment = Annotated[When, PlainValidator(parse), _PINNED, _STRING]
