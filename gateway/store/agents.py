"""Agents and their grants."""

import re
import sqlite3
from dataclasses import asdict
from typing import Literal

import orjson

from gateway import clock
from gateway.agents import Agent, Grant, Tier
from gateway.errors import OwnerError
from gateway.store.approvals import Approvals
from gateway.store.audit import AuditLog
from gateway.store.database import Database

# ASCII only: the name labels notifications and approvals, where it must not pose as something else.
_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9 ._@()-]{0,62}[A-Za-z0-9)])?")


class Agents:
    def __init__(self, db: Database, audit: AuditLog, approvals: Approvals) -> None:
        self._db = db
        self._audit = audit
        self._approvals = approvals

    def create(self, name: str, grant: Grant) -> Agent:
        if not _NAME.fullmatch(name):
            raise OwnerError(
                f"{name[:80]!r} cannot be an agent's name. Use up to 64 plain letters and digits,"
                " with spaces or . _ - @ ( ) between them."
            )
        with self._db.transaction():
            try:
                row = self._db.execute(
                    "INSERT INTO agents (name, status, grant_json, created_at) VALUES (?, 'active', ?, ?) RETURNING *",
                    (name, _encode(grant), clock.now()),
                ).fetchone()
            except sqlite3.IntegrityError:
                raise OwnerError(f"There is already an agent named {name}. Edit it, or revoke it first.") from None
            self._audit.owner("create_agent", f"The owner let {name} in, with {_in_full(grant)}.", row["id"])
        return _agent(row)

    def get(self, agent_id: int) -> Agent:
        row = self._db.execute("SELECT * FROM agents WHERE id = ?", (agent_id,)).fetchone()
        if row is None:
            raise OwnerError("There is no such agent.")
        return _agent(row)

    def named(self, name: str) -> Agent:
        """A revoked agent's name can be used again, so this is the latest to bear it."""
        row = self._db.execute("SELECT * FROM agents WHERE name = ? ORDER BY id DESC", (name,)).fetchone()
        if row is None:
            raise OwnerError(f"There is no agent named {name!r}. `mac-gateway agents list` shows them.")
        return _agent(row)

    def all(self) -> list[Agent]:
        return [_agent(row) for row in self._db.execute("SELECT * FROM agents ORDER BY status = 'revoked', name")]

    def edit(self, agent: Agent, grant: Grant) -> Agent:
        with self._db.transaction():
            self._change(agent, "grant_json", _encode(grant))
            self._audit.owner("edit_agent", f"The owner gave {agent.name} {_in_full(grant)}.", agent.id)
        return self.get(agent.id)

    def set_status(self, agent: Agent, status: Literal["active", "paused", "revoked"]) -> None:
        verb = {"active": "resume", "paused": "pause", "revoked": "revoke"}[status]
        with self._db.transaction():
            self._change(agent, "status", status)
            self._audit.owner(f"{verb}_agent", f"The owner {verb}d {agent.name}.", agent.id)
            if status == "revoked":
                for approval in self._approvals.open(agent.id):
                    self._approvals.withdraw(approval, "cancelled", "The owner revoked the agent.")

    def _change(self, agent: Agent, column: Literal["grant_json", "status"], value: str) -> None:
        query = f"UPDATE agents SET {column} = ? WHERE id = ? AND status != 'revoked'"
        if not self._db.execute(query, (value, agent.id)).rowcount:
            raise OwnerError(f"{agent.name} is revoked, which is final. Create a new agent.")


def _in_full(grant: Grant) -> str:
    """With every term that an edit can widen, so that the log shows what it changed."""
    terms = (
        grant.describe(),
        grant.expires_at and f"until {clock.iso(grant.expires_at)}",
        grant.calls_per_minute and f"{grant.calls_per_minute} calls a minute",
        grant.protected_per_minute is not None and f"{grant.protected_per_minute} protected requests a minute",
        grant.one_time_codes and "with one-time codes shown",
    )
    return ", ".join(str(term) for term in terms if term)


def _encode(grant: Grant) -> str:
    if not grant.tiers:
        raise OwnerError("An agent needs at least one tier.")
    return orjson.dumps(asdict(grant), default=sorted).decode()


def _agent(row: sqlite3.Row) -> Agent:
    grant = orjson.loads(row["grant_json"])
    grant["tiers"] = frozenset(map(Tier, grant["tiers"]))
    grant["tools"] = None if grant["tools"] is None else frozenset(grant["tools"])
    grant["places"] = {kind: frozenset(names) for kind, names in grant.get("places", {}).items()}
    return Agent(row["id"], row["name"], Grant(**grant), row["status"], row["created_at"])
