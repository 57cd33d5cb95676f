"""Waiting for an app, a store or a page to show a change. They all answer before they have finished."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from gateway.errors import CallError, LostInFlight

SECOND = 1.0
PATIENCE = 10.0


async def until[T](seconds: float, look: Callable[[], Awaitable[T | None]]) -> T | None:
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


async def confirmed[T](look: Callable[[], Awaitable[T | None]], otherwise: str) -> T:
    """For a change that may yet arrive. Without a true answer, or if looking fails, the outcome is unknown."""
    try:
        answer = await until(PATIENCE, look)
    except CallError as error:
        raise LostInFlight("unavailable", f"{otherwise} {error.message}") from None
    if answer is None:
        raise LostInFlight("timeout", otherwise)
    return answer


def unconfirmed(app: str, what: str) -> CallError:
    """For a change that the app itself shows it has not made."""
    return CallError("failed", f"{app} reported success, but did not {what}.", f"Check in {app} before you try again.")
