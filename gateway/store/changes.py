"""Waiting, in the server, for the stored state to change."""

import asyncio
import sqlite3
from collections.abc import Callable
from contextlib import suppress

from gateway.store.database import Database

POLL_SECONDS = 0.1


class Changes:
    """A transaction in this process wakes waiters at once. One by a command is noticed at the next poll."""

    def __init__(self, db: Database, check_clock: Callable[[], None] = lambda: None) -> None:
        self._db = db
        self._check_clock = check_clock
        self._changed = asyncio.Event()
        self.stopping = False
        db.on_commit = self._wake

    async def watch(self) -> None:
        seen = None
        while True:
            with suppress(sqlite3.Error):
                self._db.notice_release()
                self._check_clock()
                if seen != (seen := self._db.version()):
                    self._wake()
            await asyncio.sleep(POLL_SECONDS)

    async def next(self, seconds: float) -> None:
        """Returns at the next change, or after `seconds`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()

    async def until(self, ready: Callable[[], object], seconds: float) -> None:
        """Returns once `ready` gives something true, `seconds` have passed, or the server is stopping."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not self.stopping and not ready():
                    await self._changed.wait()

    def stop(self) -> None:
        self.stopping = True
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
