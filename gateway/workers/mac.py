"""The workers, as one thing to start, stop and hand to actions."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gateway.workers.applescript import AppleScript
from gateway.workers.commands import Commands
from gateway.workers.databases import Databases
from gateway.workers.hammerspoon import Hammerspoon
from gateway.workers.health import Health

SOCKET = "hammerspoon.sock"


@dataclass(frozen=True)
class Mac:
    home: Path
    """The owner's `~`."""
    hammerspoon: Hammerspoon
    applescript: AppleScript
    commands: Commands
    databases: Databases

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        async with self.hammerspoon, self.applescript, self.databases:
            yield self

    def health(self) -> dict[str, Health]:
        return {"hammerspoon": self.hammerspoon.health(), "applescript": self.applescript.health()}


def this_mac(state: Path) -> Mac:
    return Mac(Path.home(), Hammerspoon(state / SOCKET), AppleScript(), Commands(), Databases())
