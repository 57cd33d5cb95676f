"""The one source of the time of day."""

import time
from datetime import datetime

# On macOS, CLOCK_MONOTONIC counts through sleep. `time.monotonic` does on neither system.
_THROUGH_SLEEP: int = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


def now() -> float:
    return time.time()


def readings() -> tuple[float, float]:
    """The time of day, and the seconds since the Mac started, which nobody can set."""
    return time.time(), time.clock_gettime(_THROUGH_SLEEP)


def iso(moment: float | datetime) -> str:
    """ISO 8601 with the Mac's offset. A naive datetime is local time, as in Apple events."""
    local = moment.astimezone() if isinstance(moment, datetime) else datetime.fromtimestamp(moment).astimezone()
    return local.isoformat(timespec="seconds")
