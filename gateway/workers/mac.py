"""The workers, as one thing to start, stop and hand to actions."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from gateway.workers.applescript import AppleScript
from gateway.workers.hammerspoon import Hammerspoon
from gateway.workers.health import Health


@dataclass(frozen=True)
class Mac:
    home: Path
    """The owner's `~`."""
    hammerspoon: Hammerspoon
    applescript: AppleScript

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self.hammerspoon, self.applescript:
            yield

    def health(self) -> dict[str, Health]:
        return {"hammerspoon": self.hammerspoon.health(), "applescript": self.applescript.health()}
