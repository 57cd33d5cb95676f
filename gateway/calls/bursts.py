"""Refusals that no allowance bounds. A minute's worth share one audit row, and a flood few writes."""

import asyncio
import sqlite3
from contextlib import suppress
from dataclasses import dataclass

from gateway import clock
from gateway.calls.limits import WINDOW
from gateway.store.audit import AuditLog, Entry

WRITTEN_AT_ONCE = 100


@dataclass(slots=True)
class _Burst:
    row: int
    began: float
    times: int = 1


class Bursts:
    def __init__(self, audit: AuditLog) -> None:
        self._audit = audit
        self._latest: dict[tuple[int | None, str], _Burst] = {}
        self._unwritten: dict[int, int] = {}

    def record(self, entry: Entry) -> None:
        key, now = (entry.agent_id, entry.result), clock.now()
        burst = self._latest.get(key)
        if burst is None or not 0 <= now - burst.began < WINDOW:
            self._audit.write(entry)
            self._latest[key] = _Burst(entry.row or 0, now)
            return
        burst.times += 1
        if burst.times <= WRITTEN_AT_ONCE:
            self._audit.repeated(burst.row, burst.times)
        else:
            self._unwritten[burst.row] = burst.times

    async def watch(self) -> None:
        try:
            while True:
                await asyncio.sleep(1)
                self._write()
        finally:
            self._write()

    def _write(self) -> None:
        with suppress(sqlite3.Error):
            for row, times in self._unwritten.items():
                self._audit.repeated(row, times)
            self._unwritten.clear()
