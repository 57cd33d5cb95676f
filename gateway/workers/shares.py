"""Slots for jobs that can run long."""

import time
from collections import defaultdict

from gateway.workers.turns import Turns


class Shares:
    """`Turns` at which one agent holds at most `each` slots, so that its slow jobs leave room for the others."""

    def __init__(self, worker: str, slots: int, each: int, backlog: int = 64) -> None:
        self._all = Turns(worker, slots)
        self._own: dict[int, Turns] = defaultdict(lambda: Turns(worker, each, backlog))

    async def take(self, agent: int, seconds: float) -> None:
        end = time.monotonic() + seconds
        await self._own[agent].take(agent, seconds)
        try:
            await self._all.take(agent, end - time.monotonic())
        except BaseException:
            self._own[agent].release()
            raise

    def release(self, agent: int) -> None:
        self._all.release()
        self._own[agent].release()
