"""Waiting for a page, which changes in its own time."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")

SECOND = 1.0


async def until(seconds: float, look: Callable[[], Awaitable[T | None]]) -> T | None:
    """The first true value that `look` gives, or None once the time is up."""
    end, pause = time.monotonic() + seconds * SECOND, 0.02
    while not (seen := await look()):
        if time.monotonic() >= end:
            return None
        await rest(pause)
        pause = min(pause * 2, 0.25)
    return seen


async def rest(seconds: float) -> None:
    await asyncio.sleep(seconds * SECOND)
