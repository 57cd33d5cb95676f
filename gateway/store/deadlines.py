"""Keeps a clock that is set back from extending anything: every stored deadline is moved back by as much."""

import asyncio
import sqlite3
from collections.abc import Callable
from contextlib import suppress

from gateway import clock
from gateway.store.audit import AuditLog, Entry
from gateway.store.database import Database

MOVED = {
    "approvals": ("created_at", "expires_at", "finished_at"),
    "console_sessions": ("link_redeemed_at", "expires_at"),
    "errands": ("start_by",),
    "oauth_clients": ("created_at",),
    "oauth_connections": ("refreshed_at",),
    "oauth_pairings": ("polled_at", "expires_at"),
    "oauth_refresh_tokens": ("rotated_at",),
    "rules": ("expires_at",),
    "sign_in_links": ("expires_at",),
    "tokens": ("expires_at", "shown_at"),
    "undoable": ("created_at",),
}
"""Deadlines, and the times from which one is counted or the latest row is found."""
MARK = "clock"
"""The key of the state that holds the latest readings, by which a step is noticed across a restart."""
TOLERANCE = 1
MARK_SECONDS = 60


class Deadlines:
    """For the server alone, or two processes would each move them."""

    def __init__(self, db: Database, audit: AuditLog, on_step: Callable[[], None]) -> None:
        self._db = db
        self._audit = audit
        self._on_step = on_step
        self._read = clock.readings
        wall, up = self._read()
        self._booted = wall - up
        if row := db.execute("SELECT value FROM state WHERE key = ?", (MARK,)).fetchone():
            wall_then, up_then = map(float, row[0].split())
            # At least this long has passed, whether or not the Mac has restarted.
            passed = up - up_then if up >= up_then else up
            self._booted = max(wall, wall_then + passed) - up

    def check(self) -> None:
        """Raises `sqlite3.Error` for as long as deadlines have to be moved and cannot be."""
        wall, up = self._read()
        if abs(wall - up - self._booted) < TOLERANCE:
            return
        # Again, in case the Mac slept between the two readings.
        wall, up = self._read()
        if (step := self._booted - (wall - up)) >= TOLERANCE:
            with self._db.transaction():
                self._move_back(step)
                self._mark(wall, up)
            self._on_step()
        self._booted = wall - up

    async def watch(self) -> None:
        while True:
            with suppress(sqlite3.Error):
                self.check()
                up = self._read()[1]
                self._mark(self._booted + up, up)
            await asyncio.sleep(MARK_SECONDS)

    def _mark(self, wall: float, up: float) -> None:
        self._db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (MARK, f"{wall} {up}"))

    def _move_back(self, seconds: float) -> None:
        for table, columns in MOVED.items():
            changes = ", ".join(f"{column} = {column} - :seconds" for column in columns)
            self._db.execute(f"UPDATE {table} SET {changes}", {"seconds": seconds})
        expiry = "json_extract(grant_json, '$.expires_at')"
        self._db.execute(
            f"UPDATE agents SET grant_json = json_set(grant_json, '$.expires_at', {expiry} - ?) WHERE {expiry}",
            (seconds,),
        )
        reason = f"The clock went back {seconds:,.0f} seconds, so every deadline was moved back by as much."
        self._audit.write(Entry(None, None, "clock", result="ok", reason=reason))
