"""What an action is given: who is calling, and the workers."""

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any, TypeVar

from gateway.agents import Agent, Tier
from gateway.settings import Settings
from gateway.workers.applescript import Event
from gateway.workers.mac import Mac

T = TypeVar("T")


@dataclass(slots=True)
class Call:
    agent: Agent
    mac: Mac
    settings: Settings
    answers: int = 0
    """How many worker requests have been answered. After the first, a breakdown may leave a change half made."""

    @property
    def may_read(self) -> bool:
        """Without `read`, an agent learns no private content, and names targets only by id or exact whole name."""
        return Tier.READ in self.agent.grant.tiers

    async def hs(self, operation: str, /, *, deadline: float = 10, **data: object) -> Any:
        """Runs one of the Spoon's named operations."""
        return await self._counted(self.mac.hammerspoon.request(self.agent.id, operation, data, deadline))

    async def send(self, event: Event, *, deadline: float = 30) -> Any:
        """Sends one Apple event."""
        return await self._counted(self.mac.applescript.send(self.agent.id, event, deadline))

    async def script(self, source: str, *, deadline: float = 60) -> dict[str, Any]:
        """Runs AppleScript source, which only an `unsafe` action may do."""
        return await self._counted(self.mac.applescript.script(self.agent.id, source, deadline))

    async def _counted(self, request: Awaitable[T]) -> T:
        answer = await request
        self.answers += 1
        return answer
