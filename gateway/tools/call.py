"""What an action is given: who is calling, and the workers."""

import sqlite3
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gateway.agents import Agent, Place, Tier
from gateway.errors import CallError, LostInFlight
from gateway.settings import Settings
from gateway.tools.action import Inverse
from gateway.workers.applescript import Event
from gateway.workers.applescript.events import IS_RUNNING
from gateway.workers.commands import Output
from gateway.workers.mac import Mac

LOOKING_OPERATIONS = ("apps.running", "windows.get", "windows.list")
LOOKING_COMMANDS = ("get", "count", "exists", IS_RUNNING)
_UNSENT = ("timeout", "unavailable", "paused", "not_allowed", "conflict")


@dataclass(slots=True)
class Call:
    agent: Agent
    mac: Mac
    settings: Settings
    acted: bool = field(default=False, init=False)
    """Whether a worker has taken a request that can change things. A breakdown may then leave a change half made."""
    inverses: list[tuple[str, str, dict[str, object]]] = field(default_factory=list, init=False)
    successors: dict[str, str] = field(default_factory=dict, init=False)

    def remember(self, what: str, inverse: Inverse, /, **arguments: object) -> None:
        """Says how to take back a change that has just been made: by calling `inverse` with these JSON arguments.

        `what` tells the owner what undoing would do, and what it would not restore.
        """
        self.inverses.append((what, inverse.key, arguments))

    def restored(self, was: str, now: str) -> None:
        """Says that an inverse has brought back the thing whose mark `was` one, and is `now` another, as with a new id.

        The change before it, whose inverse expects that mark as `left`, can then be undone too.
        """
        self.successors[was] = now

    may_capture: Callable[[], None] = field(init=False, repr=False)
    """Raises if the screen is closed to this call by now. An action that waits first, or that puts what it captures
    anywhere but in its result, calls it just before and just after capturing. The call path sets it."""

    @property
    def may_read(self) -> bool:
        """Without `read`, an agent learns no private content, and names targets only by id or exact whole name."""
        return Tier.READ in self.agent.grant.tiers

    def within(self, kind: Place, *names: object) -> bool:
        """Whether the owner's limits let the agent reach a place, given every name that it goes by, its id included."""
        return self.agent.grant.reaches(kind, *names)

    def limited(self, *kinds: Place) -> bool:
        """Whether the agent has a limit of any of these kinds."""
        return not self.agent.grant.places.keys().isdisjoint(kinds)

    async def hs(self, operation: str, /, *, deadline: float = 10, **data: object) -> Any:
        """Runs one of the Spoon's named operations."""
        request = self.mac.hammerspoon.request(self.agent.id, operation, data, deadline)
        return await (self._looking if operation in LOOKING_OPERATIONS else self._acting)(request)

    async def send(self, event: Event, *, deadline: float = 30) -> Any:
        """Sends one Apple event."""
        request = self.mac.applescript.send(self.agent.id, event, deadline)
        return await (self._looking if event.command in LOOKING_COMMANDS else self._acting)(request)

    async def script(self, source: str, *, deadline: float = 60) -> dict[str, Any]:
        """Runs AppleScript source, which only an `unsafe` action may do."""
        return await self._acting(self.mac.applescript.script(self.agent.id, source, deadline))

    async def command(self, *argv: str | int | Path, stdin: bytes = b"", deadline: float = 15) -> Output:
        """Runs a program. An option must be a `Flag`, so that no value can become one."""
        return await self._acting(self.mac.commands.run(self.agent.id, argv, deadline, stdin))

    async def query[T](self, store: Path, reader: Callable[[sqlite3.Connection], T], *, deadline: float = 30) -> T:
        """Reads one of an app's SQLite stores, in a thread."""
        return await self._looking(self.mac.databases.read(self.agent.id, store, reader, deadline))

    async def files[T](self, work: Callable[[], T], *, deadline: float = 20) -> T:
        """Does file work in a thread, since a permission prompt can block it for hours."""
        return await self._acting(self.mac.databases.files(self.agent.id, work, deadline))

    async def look[T](self, work: Callable[[], T], *, deadline: float = 20) -> T:
        """File work that changes nothing, which `explain` may therefore do too."""
        return await self._looking(self.mac.databases.files(self.agent.id, work, deadline))

    async def _acting[T](self, request: Awaitable[T]) -> T:
        sent = True
        try:
            return await request
        except CallError as error:
            sent = error.code not in _UNSENT
            raise
        finally:
            self.acted |= sent

    async def _looking[T](self, request: Awaitable[T]) -> T:
        try:
            return await request
        except LostInFlight as error:
            raise (error if self.acted else error.harmless()) from None
