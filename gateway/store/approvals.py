"""Requests that wait for the owner. Each change of status is one guarded, durable write with its audit row.

pending ─▶ approved ─▶ running ─▶ done, failed or unknown
   └──────────┴─▶ denied, expired, cancelled, or failed before it ran
"""

import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import orjson

from gateway import clock
from gateway.errors import OwnerError
from gateway.rules import MAX_UNSAFE_SECONDS, Subject
from gateway.store.audit import AuditLog, Entry
from gateway.store.database import Database
from gateway.store.rules import Rules

Status = Literal["pending", "approved", "running", "done", "failed", "unknown", "denied", "expired", "cancelled"]

MAX_NOTE = 1000
MAX_UNDECIDED = 50
"""Cancelled and expired requests that are kept for each agent, which can make large ones without the owner."""
START_SECONDS = 60
"""How long after its deadline a request that was approved in time may still start."""

_ENDINGS: dict[Status, str] = {
    "pending": "Waiting for you.",
    "approved": "Approved, and about to run.",
    "running": "Approved, and running.",
    "done": "Approved and done.",
    "failed": "Approved, but it did not succeed.",
    "unknown": "Approved and started, but how it ended is not known. It will not be tried again.",
    "denied": "Denied. Nothing was done.",
    "expired": "Its time ran out. Nothing was done.",
    "cancelled": "Cancelled. Nothing was done.",
}

_AS_JSON = ("arguments", "preview", "subjects", "steps", "skipped", "advice")
_SELECT = "SELECT approvals.*, name AS agent FROM approvals JOIN agents ON agents.id = agent_id"


@dataclass(frozen=True, slots=True)
class Preview:
    """What the owner is shown. See `Plan`, from which the gateway writes it."""

    summary: str
    facts: dict[str, str]
    undo: str | None
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class Step:
    """One call, as it was previewed."""

    tool: str
    action: str | None
    arguments: dict[str, Any]
    preview: Preview
    seal: str
    asks: bool
    """Whether it needed approval in its own right."""

    @property
    def full_name(self) -> str:
        return f"{self.tool}.{self.action}" if self.action else self.tool

    @property
    def given(self) -> dict[str, Any]:
        return self.arguments | ({"action": self.action} if self.action else {})


@dataclass(frozen=True, slots=True)
class Approval:
    id: str
    agent_id: int
    agent: str
    token_id: str
    tool: str
    action: str | None
    tier: str
    arguments: dict[str, Any]
    fingerprint: bytes
    preview: Preview
    seal: bytes
    repeat_of: str | None
    created_at: float
    expires_at: float
    status: Status = "pending"
    note: str = ""
    outcome: bytes | None = None
    delivered: bool = False
    finished_at: float | None = None
    subjects: Sequence[Subject] | None = None
    """What a timed grant would be limited to. None where none is offered."""
    steps: Sequence[Step] = ()
    """Those of a batch."""
    skipped: Sequence[int] = ()
    """The indexes of the steps that the owner unticked."""
    advice: Sequence[str] = ()

    @property
    def whole(self) -> Step:
        return Step(self.tool, self.action, self.arguments, self.preview, self.seal.hex(), True)

    @property
    def full_name(self) -> str:
        return self.whole.full_name

    @property
    def overdue(self) -> bool:
        grace = {"pending": 0, "approved": START_SECONDS}.get(self.status)
        return grace is not None and clock.now() >= self.expires_at + grace

    @property
    def standing(self) -> Status:
        """The status, counting an expiry that the server has not yet written down."""
        return "expired" if self.overdue else self.status

    @property
    def how_it_went(self) -> str:
        """For the owner. Of a result, only an error is told: the rest is the agent's alone."""
        result, body, prose, *_ = orjson.loads(self.outcome) if self.outcome else ("", None, None)
        if result == "dry_run":
            return "Approved, but the agent is on a dry run, so nothing was done."
        if self.steps and prose and body:
            # A failed batch's prose goes on to give the results of its earlier steps.
            prose = body["error"]["message"]
        return f"{_ENDINGS[self.standing]} {prose or ''}".strip()

    def entry(self, result: str, reason: str, step: Step | None = None) -> Entry:
        step = step or self.whole
        who, arguments = (self.agent_id, self.token_id), orjson.dumps(step.arguments)
        return Entry(*who, step.tool, step.action, self.tier, result, reason, arguments, approval_id=self.id)


class Approvals:
    def __init__(self, db: Database, audit: AuditLog, rules: Rules) -> None:
        self._rules = rules
        self._db = db
        self._audit = audit

    def add(self, approval: Approval, entry: Entry) -> None:
        values = asdict(approval)
        del values["agent"]
        values |= {name: orjson.dumps(values[name], default=list).decode() for name in _AS_JSON}
        with self._db.transaction():
            marks = ", ".join(f":{name}" for name in values)
            self._db.execute(f"INSERT INTO approvals ({', '.join(values)}) VALUES ({marks})", values)
            self._db.execute(
                "DELETE FROM approvals WHERE rowid IN (SELECT rowid FROM approvals WHERE agent_id = ?"
                " AND status IN ('cancelled', 'expired') ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                (approval.agent_id, MAX_UNDECIDED),
            )
            self._audit.write(entry)

    def get(self, approval_id: str) -> Approval | None:
        return next(iter(self._select("WHERE approvals.id = ?", approval_id)), None)

    def require(self, approval_id: str) -> Approval:
        approval = self.get(approval_id)
        if approval is None:
            raise OwnerError(f"There is no request {approval_id[:80]!r}. `mac-gateway approvals list` shows them.")
        return approval

    def latest(self, agent_id: int, fingerprint: bytes) -> Approval | None:
        where = "WHERE agent_id = ? AND fingerprint = ? ORDER BY approvals.created_at DESC LIMIT 1"
        return next(iter(self._select(where, agent_id, fingerprint)), None)

    def open(self, agent_id: int | None = None) -> list[Approval]:
        """Those that are pending, approved or running, oldest first."""
        where = "WHERE finished_at IS NULL AND agent_id = coalesce(?, agent_id) ORDER BY approvals.created_at"
        return self._select(where, agent_id)

    def due(self) -> list[Approval]:
        """Those that the server has to start or to expire."""
        where = "WHERE finished_at IS NULL AND (approvals.status = 'approved' OR expires_at <= ?)"
        return self._select(f"{where} ORDER BY approvals.created_at", clock.now())

    def recent(self, most: int) -> list[Approval]:
        return self._select("ORDER BY approvals.rowid DESC LIMIT ?", most)

    def decide(
        self,
        approval_id: str,
        approve: bool,
        where: str,
        note: str = "",
        *,
        skip: Collection[int] = (),
        allow_until: float | None = None,
    ) -> Approval:
        """Records the owner's decision. `where` ends the audit sentence, as in "at the Mac".

        An approval can `skip` steps of a batch, by index, or bring a timed grant for calls like this one.
        """
        if len(note) > MAX_NOTE:
            raise OwnerError(f"A note can have at most {MAX_NOTE} characters.")
        with self._db.transaction():
            approval = self.require(approval_id)
            if approval.standing != "pending":
                raise OwnerError(f"That request is no longer waiting: its status is {approval.standing}.")
            status: Status = "approved" if approve else "denied"
            skipped = sorted(set(skip))
            if skipped and not set(skipped) < set(range(len(approval.steps))):
                raise OwnerError("Leave out only steps that the request has, and not all of them. Or deny it.")
            values = note, orjson.dumps(skipped).decode(), approval.id
            self._db.execute("UPDATE approvals SET note = ?, skipped = ? WHERE id = ?", values)
            without = f", without step {', '.join(str(index + 1) for index in skipped)}" if skipped else ""
            self._move(
                approval, ("pending",), status, approval.entry(status, f"The owner {status} it {where}{without}.")
            )
            if approve and allow_until is not None:
                self._grant(approval, allow_until)
        return approval

    def _grant(self, approval: Approval, until: float) -> None:
        if approval.subjects is None:
            raise OwnerError("This request can only be approved once. It cannot be allowed for a time.")
        if approval.tier == "unsafe" and until > clock.now() + MAX_UNSAFE_SECONDS:
            raise OwnerError("An unsafe action hands over the whole Mac, and can be allowed for 30 minutes at most.")
        self._rules.add(approval.agent_id, approval.full_name, approval.subjects, until, approval.id, approval.tier)

    def withdraw(self, approval: Approval, status: Literal["expired", "cancelled"], reason: str) -> bool:
        """Ends a request that has not started, and says whether it was in time."""
        return self._move(approval, ("pending", "approved"), status, approval.entry(status, reason))

    def start(self, approval: Approval, entry: Entry) -> bool:
        """Records the intent to run. True is returned at most once for a request, whatever happens after."""
        return not approval.overdue and self._move(approval, ("approved",), "running", entry)

    def finish(self, approval: Approval, status: Status, outcome: bytes, entry: Entry) -> None:
        self._move(approval, ("approved", "running"), status, entry, outcome)

    def mark_delivered(self, approval: Approval) -> None:
        self._db.execute("UPDATE approvals SET delivered = 1 WHERE id = ?", (approval.id,))

    def close_interrupted(self) -> None:
        with self._db.transaction():
            query = "UPDATE approvals SET status = 'unknown', finished_at = ? WHERE status = 'running'"
            self._db.execute(f"{query} AND finished_at IS NULL", (clock.now(),))

    def forget(self, results_before: float, requests_before: float) -> None:
        self._db.execute("DELETE FROM approvals WHERE finished_at < ?", (requests_before,))
        self._db.execute(
            "UPDATE approvals SET outcome = NULL, arguments = '{}', steps = '[]'"
            " WHERE finished_at < ? AND (outcome IS NOT NULL OR arguments != '{}')",
            (results_before,),
        )

    def _move(
        self, approval: Approval, before: tuple[Status, ...], after: Status, entry: Entry, outcome: bytes | None = None
    ) -> bool:
        finished_at = None if after in ("approved", "running") else clock.now()
        with self._db.transaction():
            moved = self._db.execute(
                "UPDATE approvals SET status = ?, finished_at = ?, outcome = ?"
                f" WHERE id = ? AND status IN ({', '.join('?' * len(before))})",
                (after, finished_at, outcome, approval.id, *before),
            ).rowcount
            if moved:
                self._audit.write(entry)
        return bool(moved)

    def _select(self, rest: str, *values: object) -> list[Approval]:
        return [_approval(row) for row in self._db.execute(f"{_SELECT} {rest}", values)]


def _approval(row: sqlite3.Row) -> Approval:
    values = dict(row) | {name: orjson.loads(row[name]) for name in _AS_JSON}
    values["preview"] = Preview(**values["preview"])
    values["subjects"] = values["subjects"] and [Subject(*pair) for pair in values["subjects"]]
    values["steps"] = [Step(**step | {"preview": Preview(**step["preview"])}) for step in values["steps"]]
    return Approval(**values)
