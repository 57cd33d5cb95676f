"""Reading the audit log for the console, in a time that does not grow with the log."""

import math
import sqlite3
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, get_args

from gateway import clock
from gateway.errors import Code
from gateway.store.database import Database

REFUSED = ("not_allowed", "blocked", "paused", "rate_limited", "denied")
REQUESTS = ("pending", "approved", "denied", "expired", "cancelled")
FAILED = ("revoked", *(code for code in get_args(Code) if code not in REFUSED + REQUESTS))
KINDS = {"requests": REQUESTS, "refused": REFUSED, "failed": FAILED}
"""The results that each filter shows. There is also the kind `owner`."""

OUTSIDE = {
    "apple_mail": "incoming mail",
    "apple_messages": "messages",
    "apple_safari": "web pages",
    "apple_chrome": "web pages",
}
"""The tools that read what others wrote. The index `audit_outside` lists them in this order."""

_LOOKS = ("read", "capture")
_ONLY_COUNTS = ("mailboxes", "unread_count")
_BATCH = 2000
_NOTABLE = "result != 'ok' AND result != 'running'"  # SQLite uses a partial index only if the query repeats this.
_IS_CALL = "token_id IS NOT NULL AND (charged OR approval_id IS NULL)"
# An agent that collects a denial gets a `denied` row of its own, which is charged. The owner's decision is not.
_TALLY = f"""
INSERT INTO tallies
SELECT date(ts, 'unixepoch', 'localtime'), coalesce(agent_id, 0), coalesce(token_id, ''), sum({_IS_CALL}),
    sum(result IN {REFUSED} AND NOT (result = 'denied' AND charged)),
    sum(result = 'approved'), sum(result = 'denied' AND NOT charged), max(id), ts
FROM (SELECT * FROM audit WHERE id > ? ORDER BY id LIMIT {_BATCH})
GROUP BY CAST(ts / 900 AS INTEGER), agent_id, token_id ORDER BY max(id)
ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, refusals = refusals + excluded.refusals,
    approved = approved + excluded.approved, denied = denied + excluded.denied,
    last_id = excluded.last_id, last_ts = excluded.last_ts
"""


@dataclass(frozen=True, slots=True)
class Filter:
    agent_id: int | None = None
    kind: str | None = None
    day: date | None = None


@dataclass(frozen=True, slots=True)
class Day:
    day: date
    calls: int
    refusals: int


class Activity:
    def __init__(self, db: Database) -> None:
        self._db = db

    def waiting(self) -> list[str]:
        """The ids of the requests that the owner can decide, oldest first."""
        query = "SELECT id FROM approvals WHERE finished_at IS NULL AND status = 'pending' AND expires_at > ?"
        return [row[0] for row in self._db.execute(f"{query} ORDER BY created_at", (clock.now(),))]

    def rows(self, only: Filter, before: int | None, most: int) -> list[sqlite3.Row]:
        """Audit rows with their agent's `name`, newest first. `before` is the last id of the previous page."""
        first, before, since = 0, before or 2**63 - 1, 0.0
        if only.day:
            since, until = _span(only.day)
            first, before = self._first_from(since), min(before, self._first_from(until))
        where = "id >= :first AND id < :before" + ("" if only.agent_id is None else " AND agent_id = :agent")
        order = "id DESC"
        if only.kind in KINDS:
            index = "audit_notable" if only.agent_id is None else "audit_notable_by_agent"
            each = f"SELECT id FROM audit INDEXED BY {index} WHERE {_NOTABLE} AND {where} AND result ="
            ids = " UNION ALL ".join(f"{each} '{result}'" for result in KINDS[only.kind])
        elif only.kind == "owner":
            ids = (
                f"SELECT id FROM audit INDEXED BY audit_by_owner WHERE token_id IS NULL AND tool = 'owner' AND {where}"
            )
        elif only.agent_id is None:
            ids = f"SELECT id FROM audit WHERE {where}"
        else:
            ids = f"SELECT id FROM audit INDEXED BY audit_by_agent WHERE {where} AND ts BETWEEN :since AND :until"
            order = "ts DESC, id DESC"
        query = (
            "SELECT audit.*, name FROM audit LEFT JOIN agents ON agents.id = agent_id"
            f" WHERE audit.id IN ({ids} ORDER BY {order} LIMIT :most) ORDER BY audit.id DESC"
        )
        values = {"first": first, "before": before, "since": since, "until": self._time_of(before)}
        return self._db.execute(query, values | {"agent": only.agent_id, "most": most}).fetchall()

    def tally(self) -> bool:
        """Counts some of the rows that are not yet counted, and says whether there were any."""
        query = "SELECT last_id, last_ts FROM tallies WHERE last_id > 0 ORDER BY last_id DESC LIMIT 1"
        last_id, last_ts = self._db.execute(query).fetchone() or (0, 0)
        if last_id and self._time_of(last_id) != last_ts:
            # That row and all before it have been forgotten, and an emptied log uses its ids again.
            self._db.execute("UPDATE tallies SET last_id = 0")
            last_id = 0
        return self._time_of(last_id + 1) != math.inf and self._db.execute(_TALLY, (last_id,)).rowcount > 0

    def days(self, agent_id: int | None, count: int) -> list[Day]:
        """The latest days, oldest first, as far as `tally` has counted."""
        today, days = datetime.fromtimestamp(clock.now()).astimezone().date(), []
        whose = "agent_id = coalesce(?, agent_id)"
        counted = f"SELECT total(calls), total(refusals) FROM tallies WHERE day = ? AND {whose}"
        # A burst's row goes on growing after it has been counted once.
        repeated = f"SELECT total(times - 1) FROM audit WHERE times > 1 AND ts >= ? AND ts < ? AND {whose}"
        for day in (today - timedelta(ago) for ago in reversed(range(count))):
            calls, refusals = self._db.execute(counted, (day.isoformat(), agent_id)).fetchone()
            repeats = self._db.execute(repeated, (*_span(day), agent_id)).fetchone()[0]
            days.append(Day(day, int(calls + repeats), int(refusals + repeats)))
        return days

    def decisions(self, agent_id: int) -> dict[str, tuple[int, int]]:
        """By token, how many of the agent's requests the owner has approved, and how many denied."""
        query = "SELECT token_id, sum(approved), sum(denied) FROM tallies WHERE agent_id = ? AND (approved OR denied)"
        return {row[0]: (row[1], row[2]) for row in self._db.execute(f"{query} GROUP BY token_id", (agent_id,))}

    def latest(self, result: str, most: int) -> list[sqlite3.Row]:
        """The newest rows with a result other than `ok`."""
        query = f"SELECT * FROM audit WHERE {_NOTABLE} AND result = ? ORDER BY id DESC LIMIT ?"
        return self._db.execute(query, (result, most)).fetchall()

    def read_outside(self, agent_id: int, since: float, until: float) -> list[str]:
        """The tools with which an agent read what others wrote, between two times."""
        query = (
            f"SELECT 1 FROM audit INDEXED BY audit_outside WHERE tool IN {tuple(OUTSIDE)} AND agent_id = ? AND tool = ?"
            f" AND ts BETWEEN ? AND ? AND result = 'ok' AND tier IN {_LOOKS} AND action NOT IN {_ONLY_COUNTS} LIMIT 1"
        )
        return [tool for tool in OUTSIDE if self._db.execute(query, (agent_id, tool, since, until)).fetchone()]

    def forget(self, before: float) -> None:
        self._db.execute("DELETE FROM tallies WHERE day < date(?, 'unixepoch', 'localtime')", (before,))

    def _time_of(self, row_id: int) -> float:
        """The time of that row or, if it is gone, of the next."""
        row = self._db.execute("SELECT ts FROM audit WHERE id >= ? ORDER BY id LIMIT 1", (row_id,)).fetchone()
        return row[0] if row else math.inf

    def _first_from(self, moment: float) -> int:
        last = self._db.execute("SELECT max(id) FROM audit").fetchone()[0] or 0
        return 1 + bisect_left(range(1, last + 1), moment, key=self._time_of)


def is_outside(row: Mapping[str, Any]) -> bool:
    """Whether `read_outside` counts this row."""
    return (
        row["tool"] in OUTSIDE and row["result"] == "ok" and row["tier"] in _LOOKS and row["action"] not in _ONLY_COUNTS
    )


def _span(day: date) -> tuple[float, float]:
    return datetime.combine(day, time()).timestamp(), datetime.combine(day + timedelta(1), time()).timestamp()
