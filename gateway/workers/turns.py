"""A bounded queue at which agents take turns."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextvars import ContextVar

from gateway.errors import CallError

after_waiting: ContextVar[Callable[[], None] | None] = ContextVar("after_waiting", default=None)
"""Raises if the request that has waited for its turn is no longer to be sent. The call path sets it."""


class Turns:
    """Shares a worker's `slots` among agents in rotation, so that one agent's backlog delays only itself."""

    def __init__(self, worker: str, slots: int, backlog: int = 64) -> None:
        self._worker = worker
        self._free = slots
        self._backlog = backlog
        self._waiting: dict[int, deque[asyncio.Future[None]]] = {}

    async def take(self, agent: int, seconds: float) -> None:
        """Waits for a slot, which the caller must `release`. An error from here means that nothing was sent."""
        if self._free:
            self._free -= 1
            return
        line = self._waiting.setdefault(agent, deque())
        if len(line) >= self._backlog:
            raise CallError(
                "unavailable",
                f"You already have {self._backlog} requests waiting for {self._worker}.",
                "Let them finish first.",
            )
        turn = asyncio.get_running_loop().create_future()
        line.append(turn)
        try:
            async with asyncio.timeout(seconds):
                await turn
            if check := after_waiting.get():
                check()
        except TimeoutError:
            self._leave(agent, turn)
            raise CallError("timeout", f"{self._worker} stayed busy, so nothing was sent.", "Try again.") from None
        except BaseException:
            self._leave(agent, turn)
            raise

    def release(self) -> None:
        while self._waiting:
            agent = next(iter(self._waiting))
            line = self._waiting.pop(agent)
            turn = line.popleft()
            if line:
                self._waiting[agent] = line
            if not turn.cancelled():
                turn.set_result(None)
                return
        self._free += 1

    def _leave(self, agent: int, turn: asyncio.Future[None]) -> None:
        if not turn.cancelled():
            self.release()
        elif turn in (line := self._waiting.get(agent, deque())):
            line.remove(turn)
            if not line:
                del self._waiting[agent]
