"""The audit log: who asked for what, the decision and its reason, and the outcome. Never a result or a secret."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from gateway import clock
from gateway.credentials import redact
from gateway.store.database import Database

MAX_ARGUMENTS = 2000
MAX_VALUE = 200
OWNER = "owner"
"""The `tool` of rows that record what the owner did."""


@dataclass(slots=True)
class Entry:
    agent_id: int | None
    token_id: str | None
    tool: str
    action: str | None = None
    tier: str | None = None
    result: str = "running"
    reason: str = ""
    arguments: bytes | None = None
    """As a JSON object."""
    duration_ms: float = 0
    approval_id: str | None = None
    charged: int = 0
    row: int | None = None
    """Set once written. Writing the entry again completes the same row."""
    steps: Sequence[Entry] = ()
    """Those of a batch. The ones that have not run are written with it."""

    def unwrite(self) -> None:
        self.row = None

    def finish(self, result: str, started: float) -> None:
        self.result, self.duration_ms = result, round((time.perf_counter() - started) * 1000, 3)


class AuditLog:
    def __init__(self, db: Database) -> None:
        self._db = db

    def write(self, entry: Entry) -> None:
        reason = _clip(entry.reason, 500)
        if entry.row is not None:
            self._db.execute(
                "UPDATE audit SET result = ?, reason = ?, duration_ms = ? WHERE id = ?",
                (entry.result, reason, entry.duration_ms, entry.row),
            )
            return
        entry.row = self._db.execute(
            "INSERT INTO audit (ts, agent_id, token_id, tool, action, tier, result, reason, arguments, duration_ms,"
            " approval_id, charged) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                clock.now(),
                entry.agent_id,
                entry.token_id,
                _clip(entry.tool, 64),
                entry.action,
                entry.tier,
                entry.result,
                reason,
                _bounded(entry.arguments) if entry.arguments else None,
                entry.duration_ms,
                entry.approval_id,
                entry.charged,
            ),
        ).lastrowid
        # The id would go to another call's row, which completing this entry would then overwrite.
        self._db.if_rolled_back(entry.unwrite)
        for step in entry.steps:
            if step.row is None:
                step.result, step.approval_id = step.result.replace("running", "planned"), entry.approval_id
                self.write(step)

    def owner(self, action: str, sentence: str, agent_id: int | None = None) -> None:
        self.write(Entry(agent_id, None, OWNER, action, result="ok", reason=sentence))

    def repeated(self, row: int, times: int) -> None:
        self._db.execute("UPDATE audit SET times = ? WHERE id = ?", (times, row))

    def close_interrupted(self) -> None:
        self._db.execute(
            "UPDATE audit SET result = 'outcome_unknown', reason = 'The gateway stopped while this was running.'"
            " WHERE result = 'running'"
        )

    def charges(self, agent_id: int, allowance: int, since: float) -> list[float]:
        """When the agent drew on an allowance, oldest first."""
        query = "SELECT ts FROM audit WHERE agent_id = ? AND ts > ? AND ts <= ? AND charged & ? ORDER BY ts"
        return [row[0] for row in self._db.execute(query, (agent_id, since, clock.now(), allowance))]

    def last_use(self, agent_id: int) -> float | None:
        query = "SELECT ts FROM audit WHERE agent_id = ? AND charged ORDER BY ts DESC LIMIT 1"
        row = self._db.execute(query, (agent_id,)).fetchone()
        return row[0] if row else None

    def read(self, agent: str | None = None, last: int | None = None) -> Iterator[dict[str, Any]]:
        """Rows in their public form, oldest first."""
        if agent is None:
            found = self._db.execute("SELECT id FROM audit ORDER BY id DESC LIMIT ?", (last or -1,)).fetchall()
        else:
            # Several agents may have borne the name. Taken one at a time, each has an index that gives its latest.
            named = self._db.execute("SELECT id FROM agents WHERE name = ?", (agent,)).fetchall()
            query = "SELECT id FROM audit WHERE agent_id = ? ORDER BY ts DESC LIMIT ?"
            found = [row for each in named for row in self._db.execute(query, (each[0], last or -1))]
        ids = sorted(row[0] for row in found)[-(last or 0) :]
        # In pieces, because the write-ahead log grows for as long as a query waits for a slow reader.
        query = (
            "SELECT audit.*, name FROM audit LEFT JOIN agents ON agents.id = agent_id"
            " WHERE audit.id IN (SELECT value FROM json_each(?)) ORDER BY audit.id"
        )
        for start in range(0, len(ids), 1000):
            piece = orjson.dumps(ids[start : start + 1000]).decode()
            yield from map(public_form, self._db.execute(query, (piece,)).fetchall())

    def leading_up_to(self, agent_id: int, approval_id: str, asked_at: float, most: int = 10) -> list[dict[str, Any]]:
        """The agent's last calls in the hour before it made a request, in their public form, oldest first."""
        # A row with neither a charge nor a duration records the owner's decision, not a call.
        query = (
            "SELECT audit.*, name FROM audit JOIN agents ON agents.id = agent_id WHERE agent_id = ?"
            " AND ts BETWEEN ? AND ? AND approval_id IS NOT ? AND tool != ? AND (tool != 'gateway' OR action = 'undo')"
            " AND (charged OR duration_ms) AND result != 'planned' ORDER BY ts DESC LIMIT ?"
        )
        rows = self._db.execute(query, (agent_id, asked_at - 3600, asked_at, approval_id, OWNER, most)).fetchall()
        return [public_form(row) for row in reversed(rows)]

    def texts_put_in_contacts(self, agent_id: int, since: float) -> list[str]:
        """Every text among the arguments of the changes that an agent has made in Contacts."""
        query = (
            "SELECT DISTINCT atom FROM audit, json_tree(arguments) WHERE agent_id = ? AND ts > ?"
            " AND tool = 'apple_contacts' AND tier != 'read' AND result IN ('ok', 'outcome_unknown') AND type = 'text'"
        )
        return [row[0] for row in self._db.execute(query, (agent_id, since))]

    def forget(self, before: float, most: int) -> int:
        """Removes up to `most` of the oldest rows, and says how many."""
        query = "DELETE FROM audit WHERE id IN (SELECT id FROM audit ORDER BY id LIMIT ?) AND ts < ?"
        return self._db.execute(query, (most, before)).rowcount


def public_form(row: Any) -> dict[str, Any]:
    """An audit row, joined with its agent's `name`, as `audit --json` and exports give it."""
    form = {"ts": clock.iso(row["ts"]), "agent": row["name"]}
    form |= {key: row[key] for key in ("token_id", "tool", "action", "tier", "result", "reason", "duration_ms")}
    form["arguments"] = orjson.loads(row["arguments"] or "{}")
    if row["approval_id"]:
        form["approval_id"] = row["approval_id"]
    if row["times"] > 1:
        form["times"] = row["times"]
    return form


def _clip(text: str, most: int) -> str:
    text = redact(text.encode()).decode()
    return text if len(text) <= most else f"{text[:most]}…"


def _bounded(arguments: bytes) -> str:
    """The arguments as a JSON object, with long values cut and, past a size, the last ones left out."""
    whole = redact(arguments).decode()
    if len(whole) <= MAX_VALUE:
        return whole
    kept: dict[str, object] = {}
    room = MAX_ARGUMENTS
    for name, value in orjson.loads(whole).items():
        # A call may carry any number of nulls, which would crowd out what it asked for.
        if value is None:
            continue
        text = value if isinstance(value, str) else orjson.dumps(value).decode()
        room -= min(len(name), 64) + min(len(text), MAX_VALUE) + 6
        if room < 0:
            kept["…"] = "more"
            break
        kept[name[:64]] = value if len(text) <= MAX_VALUE else f"{text[:MAX_VALUE]}…"
    return orjson.dumps(kept).decode()
