"""Times, counts and names as the owner would say them."""

import math
from datetime import date, datetime

from gateway import clock

_SYSTEMS = {"iPhone": "iPhone", "iPad": "iPad", "Android": "Android", "Macintosh": "Mac", "Windows": "Windows"}
_BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "FxiOS": "Firefox", "Chrom": "Chrome", "CriOS": "Chrome"}
_APPS = {"iwork": "iWork", "textedit": "TextEdit", "facetime": "FaceTime", "tv": "TV"}
_SPANS = {"day": 86400, "hour": 3600, "minute": 60}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def local(moment: float) -> datetime:
    return datetime.fromtimestamp(moment).astimezone()


def day_name(day: date) -> str:
    today = local(clock.now()).date()
    written = f"{day:%A} {day.day} {day:%B}" + ("" if day.year == today.year else f" {day.year}")
    return {0: "Today", 1: "Yesterday"}.get((today - day).days, written)


def relative(moment: float) -> str:
    """Such as "3 hours ago" or "in 30 days"."""
    seconds = moment - clock.now()
    for unit, length in _SPANS.items():
        if abs(seconds) >= length:
            span = counted(round(abs(seconds) / length), unit)
            return f"in {span}" if seconds > 0 else f"{span} ago"
    return "in under a minute" if seconds > 0 else "just now"


def minutes_left(moment: float) -> int:
    return max(math.ceil((moment - clock.now()) / 60), 0)


def app_name(tool: str) -> str:
    """The app behind an `apple_` tool."""
    name = tool.removeprefix("apple_")
    return _APPS.get(name) or name.replace("_", " ").title()


def device_name(user_agent: str) -> str:
    """A first name for a passkey or a subscription. Nothing depends on its being right."""
    system = next((name for sign, name in _SYSTEMS.items() if sign in user_agent), None)
    browser = next((name for sign, name in (_BROWSERS | {"Safari": "Safari"}).items() if sign in user_agent), None)
    return " on ".join(filter(None, [browser, system])) or "A browser"
