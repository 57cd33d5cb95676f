"""Timed grants and standing rules."""

import sqlite3
from collections.abc import Iterable

import orjson

from gateway import clock
from gateway.credentials import new_id
from gateway.errors import OwnerError
from gateway.rules import Rule, Subject, describe
from gateway.store.audit import AuditLog
from gateway.store.database import Database

_LIVE = "SELECT rules.* FROM rules JOIN agents ON agents.id = agent_id WHERE status != 'revoked' AND expires_at > ?"


class Rules:
    def __init__(self, db: Database, audit: AuditLog) -> None:
        self._db = db
        self._audit = audit

    def add(
        self,
        agent_id: int,
        action: str,
        subjects: Iterable[Subject],
        expires_at: float,
        approval_id: str | None = None,
        tier: str | None = None,
    ) -> Rule:
        rule = Rule(
            new_id("rule"), agent_id, action, tuple(dict.fromkeys(subjects)), expires_at, approval_id, clock.now(), tier
        )
        named = orjson.dumps(rule.subjects, default=list).decode()
        with self._db.transaction():
            self._db.execute("DELETE FROM rules WHERE expires_at <= ?", (rule.created_at,))
            self._db.execute(
                "INSERT INTO rules VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (rule.id, agent_id, action, named, expires_at, approval_id, rule.created_at, tier),
            )
            allowed = f"{describe(action, rule.subjects)} until {clock.iso(expires_at)}"
            self._audit.owner("add_rule", f"The owner's {rule.noun} {rule.id} allows {allowed}.", agent_id)
        return rule

    def remove(self, rule_id: str) -> None:
        with self._db.transaction():
            row = self._db.execute("DELETE FROM rules WHERE id = ? RETURNING *", (rule_id,)).fetchone()
            if row is None:
                raise OwnerError(f"There is no rule {rule_id[:80]!r}. `mac-gateway rules list` shows them.")
            self._audit.owner("remove_rule", f"The owner ended the {_rule(row).noun} {rule_id}.", row["agent_id"])

    def live(self, agent_id: int | None = None) -> list[Rule]:
        query = f"{_LIVE} AND agent_id = coalesce(?, agent_id) ORDER BY rules.created_at"
        return [_rule(row) for row in self._db.execute(query, (clock.now(), agent_id))]

    def for_call(self, agent_id: int, action: str) -> list[Rule]:
        query = f"{_LIVE} AND agent_id = ? AND action = ?"
        return [_rule(row) for row in self._db.execute(query, (clock.now(), agent_id, action))]


def _rule(row: sqlite3.Row) -> Rule:
    values = dict(row)
    values["subjects"] = tuple(Subject(*pair) for pair in orjson.loads(row["subjects"]))
    return Rule(**values)
