"""The one source of the time of day."""

import time
from datetime import datetime


def now() -> float:
    return time.time()


def iso(moment: float | datetime) -> str:
    """ISO 8601 with the Mac's offset. A naive datetime is local time, as in Apple events."""
    local = moment.astimezone() if isinstance(moment, datetime) else datetime.fromtimestamp(moment).astimezone()
    return local.isoformat(timespec="seconds")
