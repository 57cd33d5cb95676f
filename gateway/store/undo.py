"""What is kept so that a change can be taken back. It is private, bounded and short-lived."""

from dataclasses import dataclass
from typing import Any, Literal

import orjson

from gateway import clock
from gateway.credentials import new_id
from gateway.store.database import Database

KEEP_SECONDS = 7 * 86400
MAX_CHANGES = 1000
MAX_BYTES = 32 * 2**20
"""For each agent. Past either limit, its oldest changes can no longer be undone."""

_SELECT = "SELECT id, agent_id, action, audit_id, what, inverse, status, created_at FROM undoable WHERE created_at > ?"


@dataclass(frozen=True, slots=True)
class Undoable:
    id: str
    agent_id: int
    action: str
    audit_id: int | None
    what: str
    inverse: str
    status: Literal["kept", "undoing", "undone"]
    """`undoing` for good if an attempt was lost in flight, so that it is never made twice."""
    created_at: float


class Undoables:
    def __init__(self, db: Database) -> None:
        self._db = db

    def keep(
        self, agent_id: int, action: str, audit_id: int | None, what: str, inverse: str, arguments: object
    ) -> None:
        data = orjson.dumps(arguments)
        self._db.execute(
            "INSERT INTO undoable VALUES (?, ?, ?, ?, ?, ?, 'kept', ?, ?, ?)",
            (new_id("change"), agent_id, action, audit_id, what, inverse, clock.now(), len(data), data),
        )
        query = "SELECT count(*), sum(size) FROM undoable WHERE agent_id = ?"
        while (kept := self._db.execute(query, (agent_id,)).fetchone())[0] > MAX_CHANGES or (kept[1] or 0) > MAX_BYTES:
            oldest = "SELECT rowid FROM undoable WHERE agent_id = ? ORDER BY created_at LIMIT 1"
            self._db.execute(f"DELETE FROM undoable WHERE rowid = ({oldest})", (agent_id,))

    def get(self, change_id: str) -> Undoable | None:
        row = self._db.execute(f"{_SELECT} AND id = ?", (clock.now() - KEEP_SECONDS, change_id)).fetchone()
        return Undoable(*row) if row else None

    def kept(self, agent_id: int, since: float = 0, most: int = MAX_CHANGES) -> list[Undoable]:
        """The agent's changes that can still be undone, latest first."""
        query = f"{_SELECT} AND agent_id = ? AND status = 'kept' ORDER BY created_at DESC, rowid DESC LIMIT ?"
        return [
            Undoable(*row) for row in self._db.execute(query, (max(since, clock.now() - KEEP_SECONDS), agent_id, most))
        ]

    def arguments(self, change: Undoable) -> Any:
        row = self._db.execute("SELECT arguments FROM undoable WHERE id = ?", (change.id,)).fetchone()
        return orjson.loads(row[0])

    def claim(self, change: Undoable) -> bool:
        with self._db.transaction():
            query = "UPDATE undoable SET status = 'undoing' WHERE id = ? AND status = 'kept'"
            return bool(self._db.execute(query, (change.id,)).rowcount)

    def release(self, change: Undoable) -> None:
        self._db.execute("UPDATE undoable SET status = 'kept' WHERE id = ?", (change.id,))

    def mark_undone(self, change: Undoable) -> None:
        query = "UPDATE undoable SET status = 'undone', arguments = '{}', size = 0 WHERE id = ?"
        self._db.execute(query, (change.id,))

    def hand_down(self, undone: Undoable, was: str, now: str) -> None:
        """The latest earlier change that left a thing as it `was`, by any agent, is to find it as it is `now`."""
        if was != now:
            self._db.execute(
                "UPDATE undoable SET arguments = CAST(replace(arguments, :was, :now) AS BLOB) WHERE rowid = ("
                " SELECT rowid FROM undoable WHERE rowid < (SELECT rowid FROM undoable WHERE id = :id)"
                " AND inverse GLOB :tool AND instr(arguments, :was) ORDER BY rowid DESC LIMIT 1)",
                {name: b'"left":' + orjson.dumps(mark) for name, mark in (("was", was), ("now", now))}
                | {"id": undone.id, "tool": f"{undone.inverse.partition('.')[0]}.*"},
            )

    def forget(self) -> None:
        self._db.execute("DELETE FROM undoable WHERE created_at <= ?", (clock.now() - KEEP_SECONDS,))
