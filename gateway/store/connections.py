"""What a consent leads to: rotating refresh tokens, and the access tokens that they buy.

A refresh token is two secrets: its own, then its connection's. So a replay is recognized however old it is, although
a rotated token's row is kept for only ten minutes.
"""

from dataclasses import dataclass
from typing import Literal

from gateway import clock
from gateway.agents import SCOPES, Agent, Tier, parse_scopes
from gateway.credentials import digest, new_secret
from gateway.store.approvals import Approvals
from gateway.store.audit import AuditLog, Entry
from gateway.store.database import Database
from gateway.store.pairings import Pairing
from gateway.store.tokens import Tokens

ACCESS_SECONDS = 3600
GRACE_SECONDS = 600
IDLE_SECONDS = 90 * 86400
_HALF = len(new_secret())


@dataclass(frozen=True, slots=True)
class Connection:
    id: str
    secret: str
    client_id: str
    agent_id: int
    requested: frozenset[Tier]


class Connections:
    def __init__(self, db: Database, audit: AuditLog, approvals: Approvals, tokens: Tokens) -> None:
        self._db = db
        self._audit = audit
        self._approvals = approvals
        self._tokens = tokens

    def begin(self, pairing: Pairing, agent: Agent) -> Connection:
        """Replaces the agent's earlier connection, and remembers the tiers for which that went through consent."""
        query = "DELETE FROM oauth_connections WHERE agent_id = ? RETURNING requested"
        earlier = parse_scopes(row[0] for row in self._db.execute(query, (agent.id,)).fetchall())
        requested = (pairing.requested or frozenset(SCOPES)) | agent.grant.tiers | earlier
        secret = new_secret()
        self._db.execute(
            "INSERT INTO oauth_connections VALUES (?, ?, ?, ?, ?, ?)",
            (pairing.id, digest(secret), pairing.client_id, agent.id, " ".join(sorted(requested)), clock.now()),
        )
        return Connection(pairing.id, secret, pairing.client_id, agent.id, requested)

    def of(self, refresh_token: str) -> Connection | None:
        secret = refresh_token[_HALF:]
        query = "SELECT * FROM oauth_connections WHERE hash = ? AND refreshed_at > ?"
        row = self._db.execute(query, (digest(secret), clock.now() - IDLE_SECONDS)).fetchone()
        if row is None:
            return None
        return Connection(row["id"], secret, row["client_id"], row["agent_id"], parse_scopes([row["requested"]]))

    def standing(self, refresh_token: str) -> Literal["current", "rotated", "replayed"]:
        """For a token whose connection exists."""
        query = "SELECT rotated_at FROM oauth_refresh_tokens WHERE hash = ?"
        row = self._db.execute(query, (digest(refresh_token),)).fetchone()
        if row and row[0] is None:
            return "current"
        return "rotated" if row and clock.now() - row[0] <= GRACE_SECONDS else "replayed"

    def rotate(self, connection: Connection) -> None:
        """Every current token, so that a copy made within the ten minutes cannot go its own way unnoticed."""
        query = "UPDATE oauth_refresh_tokens SET rotated_at = ? WHERE connection_id = ? AND rotated_at IS NULL"
        self._db.execute(query, (clock.now(), connection.id))

    def refresh_token(self, connection: Connection) -> str:
        token = new_secret() + connection.secret
        self._db.execute("INSERT INTO oauth_refresh_tokens VALUES (?, ?, NULL)", (digest(token), connection.id))
        self._db.execute("UPDATE oauth_connections SET refreshed_at = ? WHERE id = ?", (clock.now(), connection.id))
        return token

    def access_token(self, agent_id: int, client_id: str, connection: Connection | None) -> str:
        requested = connection.requested if connection else None
        expires_at = clock.now() + ACCESS_SECONDS
        token_id, token = self._tokens.issue(agent_id, shown=False, expires_at=expires_at, requested=requested)
        query = "UPDATE tokens SET client_id = ?, connection_id = ? WHERE id = ?"
        self._db.execute(query, (client_id, connection and connection.id, token_id))
        return token

    def client_of(self, access_token: str) -> str | None:
        row = self._db.execute("SELECT client_id FROM tokens WHERE hash = ?", (digest(access_token),)).fetchone()
        return row[0] if row else None

    def revoke_access(self, access_token: str) -> None:
        with self._db.transaction():
            self._db.execute("DELETE FROM tokens WHERE hash = ?", (digest(access_token),))

    def end(self, connection_id: str, action: str, reason: str) -> None:
        """Its access and refresh tokens end with it."""
        if not self._db.execute("SELECT 1 FROM oauth_connections WHERE id = ?", (connection_id,)).fetchone():
            return
        with self._db.transaction():
            query = "DELETE FROM oauth_connections WHERE id = ? RETURNING agent_id"
            for (agent_id,) in self._db.execute(query, (connection_id,)).fetchall():
                self._audit.write(Entry(agent_id, None, "oauth", action, result="revoked", reason=reason))

    def end_after_replay(self, connection: Connection, reason: str) -> None:
        """Ends all the agent's tokens and waiting requests. The agent stays, for the owner to reconnect."""
        with self._db.transaction():
            self.end(connection.id, "refresh_replayed", reason)
            self._db.execute("DELETE FROM tokens WHERE agent_id = ?", (connection.agent_id,))
            for approval in self._approvals.open(connection.agent_id):
                self._approvals.withdraw(approval, "cancelled", "The agent's tokens were revoked after a replay.")

    def replays(self) -> list[str]:
        """Why agents lost their tokens, for those that the owner has neither reconnected nor revoked since."""
        query = (
            "SELECT reason, max(audit.id) FROM audit JOIN agents ON agents.id = agent_id"
            " WHERE tool = 'oauth' AND token_id IS NULL AND status != 'revoked'"
            " AND agent_id NOT IN (SELECT agent_id FROM oauth_connections)"
            " GROUP BY agent_id HAVING action = 'refresh_replayed'"
        )
        return [row[0] for row in self._db.execute(query)]

    def forget(self) -> None:
        now = clock.now()
        self._db.execute("DELETE FROM oauth_refresh_tokens WHERE rotated_at < ?", (now - GRACE_SECONDS,))
        self._db.execute(
            "DELETE FROM oauth_connections WHERE refreshed_at <= ?"
            " OR agent_id IN (SELECT id FROM agents WHERE status = 'revoked')",
            (now - IDLE_SECONDS,),
        )
        # Not at once: deleting a token cuts off the calls that it began.
        self._db.execute("DELETE FROM tokens WHERE expires_at < ?", (now - GRACE_SECONDS,))
