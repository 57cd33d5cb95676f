"""Waiting for an app to show that it did what it was told."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from gateway.errors import CallError, LostInFlight

T = TypeVar("T")

PATIENCE = 10.0


async def confirmed(look: Callable[[], Awaitable[T | None]], otherwise: str) -> T:
    """The first true answer. Without one, or if looking fails, the outcome is unknown."""
    end, pause = time.monotonic() + PATIENCE, 0.02
    while True:
        try:
            if answer := await look():
                return answer
        except CallError as error:
            raise LostInFlight("unavailable", f"{otherwise} {error.message}") from None
        if time.monotonic() >= end:
            raise LostInFlight("timeout", otherwise)
        await asyncio.sleep(pause)
        pause = min(pause * 2, 0.5)
