"""Bearer tokens. A token only points at its agent, whose grant is looked up at each call."""

import sqlite3
from contextlib import suppress

from gateway import clock
from gateway.agents import Caller, Tier
from gateway.credentials import digest, new_id, new_secret
from gateway.store.agents import Agents
from gateway.store.database import Database

ON_SCREEN_SECONDS = 300


class Tokens:
    def __init__(self, db: Database, agents: Agents) -> None:
        self._db = db
        self._agents = agents
        self._known: dict[bytes, Caller] = {}
        self._known_at = -1

    def issue(
        self, agent_id: int, *, shown: bool, expires_at: float | None = None, requested: frozenset[Tier] | None = None
    ) -> tuple[str, str]:
        """A new token's id and its secret. `shown` says that it is about to appear on the Mac's screen."""
        token_id, secret, now = new_id("tok"), new_secret(), clock.now()
        asked = None if requested is None else " ".join(sorted(requested))
        with self._db.transaction():
            self._db.execute(
                "INSERT INTO tokens (id, hash, agent_id, created_at, expires_at, shown_at, requested)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                (token_id, digest(secret), agent_id, now, expires_at, now if shown else None, asked),
            )
        return token_id, secret

    def authenticate(self, secret: str) -> Caller | None:
        """Who holds this token, or None if it is unknown, revoked or expired."""
        if (version := self._db.version()) != self._known_at:
            self._known.clear()
            self._known_at = version
        key = digest(secret)
        caller = self._known.get(key)
        if caller is None:
            caller = self._look_up(key)
            if caller is None:
                return None
            self._known[key] = caller
        return caller if caller.is_valid(clock.now()) else None

    def caller(self, agent_id: int, token_id: str) -> Caller:
        """The agent as it stands now, for a request that it made earlier."""
        agent = self._agents.get(agent_id)
        everyone = self._db.execute("SELECT 1 FROM state WHERE key = 'paused' AND value = 'yes'").fetchone()
        return Caller(agent, token_id, agent.status == "paused" or everyone is not None)

    def exists(self, token_id: str) -> bool:
        return self._db.execute("SELECT 1 FROM tokens WHERE id = ?", (token_id,)).fetchone() is not None

    def of(self, agent_id: int) -> list[sqlite3.Row]:
        query = "SELECT id, created_at, expires_at, first_used_at FROM tokens WHERE agent_id = ? ORDER BY created_at"
        return self._db.execute(query, (agent_id,)).fetchall()

    def on_screen_until(self, other_than: int) -> float:
        """Until when another agent's token may still be on the screen or the clipboard."""
        query = (
            "SELECT shown_at FROM tokens WHERE shown_at IS NOT NULL AND agent_id != ? ORDER BY shown_at DESC LIMIT 1"
        )
        row = self._db.execute(query, (other_than,)).fetchone()
        return row[0] + ON_SCREEN_SECONDS if row else 0

    def _look_up(self, key: bytes) -> Caller | None:
        row = self._db.execute("SELECT * FROM tokens WHERE hash = ?", (key,)).fetchone()
        if row is None:
            return None
        if row["first_used_at"] is None:
            # Only a hint for the owner, so a busy database must not turn the agent away.
            with suppress(sqlite3.OperationalError):
                self._db.execute("UPDATE tokens SET first_used_at = ? WHERE id = ?", (clock.now(), row["id"]))
        found = self.caller(row["agent_id"], row["id"])
        requested = None if row["requested"] is None else frozenset(map(Tier, row["requested"].split()))
        return Caller(found.agent, found.token_id, found.paused, row["expires_at"], requested)
