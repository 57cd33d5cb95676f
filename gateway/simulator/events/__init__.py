"""Simulated apps, answering the Apple events that the real worker's child would send."""

import sys
from pathlib import Path


def command(home: Path) -> list[str]:
    """The argument vector to give `AppleScript`, for the simulated Mac whose `~` is `home`."""
    return [sys.executable, "-P", "-m", __name__, str(home)]
