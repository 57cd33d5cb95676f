"""Times as the owner types them: a span such as `30d`, `today`, or an ISO 8601 date or time."""

import re
from datetime import datetime, timedelta

from gateway import clock
from gateway.errors import OwnerError

_SPANS = {
    1: "s sec second",
    60: "m min minute",
    3600: "h hr hour",
    86400: "d day",
    604800: "w week",
    31536000: "y year",
}
_UNITS = {name: seconds for seconds, names in _SPANS.items() for name in names.split()}
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}


def parse_expiry(text: str) -> float | None:
    """None for `never`. A day lasts to its end."""
    if text.strip().lower() == "never":
        return None
    moment = _parse(text, True, "is not an expiry. Use a form such as 90m, 12h, 30d, today, 2027-06-30 or never.")
    if moment <= clock.now():
        raise OwnerError(f"The expiry {text!r} has already passed.")
    return moment


def parse_since(text: str) -> float:
    """A span counts back from now, and a day from its start."""
    return _parse(text, False, "is not a time. Use a form such as 90m, 12h, today or 2027-06-30T09:00.")


def _parse(text: str, forward: bool, complaint: str) -> float:
    typed = text.strip().lower()
    try:
        if span := re.fullmatch(r"([0-9]{1,4}(?:\.[0-9]+)?) ?([a-z]+?)s?", typed):
            return clock.now() + float(span[1]) * _UNITS[span[2]] * (1 if forward else -1)
        if typed in _DAYS:
            typed = str(datetime.fromtimestamp(clock.now()).astimezone().date() + timedelta(days=_DAYS[typed]))
        whole_day = len(typed) <= len("2027-06-30")
        return (datetime.fromisoformat(typed.upper()) + timedelta(days=forward and whole_day)).timestamp()
    except KeyError, ValueError, OverflowError:
        raise OwnerError(f"{text[:40]!r} {complaint}") from None
