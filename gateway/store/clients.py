"""OAuth clients: those that registered, those that publish a document, and those that the owner created."""

import hmac
from dataclasses import asdict, dataclass, field
from typing import Any

import orjson

from gateway import clock
from gateway.agents import Agent
from gateway.credentials import digest, new_id, new_secret
from gateway.store.database import Database
from gateway.store.tokens import Tokens

MAX_STRANGERS = 2000
SECRET_METHODS = ["client_secret_basic", "client_secret_post"]


@dataclass(frozen=True, slots=True)
class Metadata:
    name: str
    auth_methods: list[str]
    grant_types: list[str]
    redirect_uris: list[str] = field(default_factory=list)
    jwks: dict[str, Any] | None = None
    jwks_uri: str | None = None


@dataclass(frozen=True, slots=True)
class Client:
    id: str
    metadata: Metadata
    secret_hash: bytes | None
    agent_id: int | None
    allowed: bool

    def has_secret(self, secret: str) -> bool:
        return self.secret_hash is not None and hmac.compare_digest(self.secret_hash, digest(secret))


class Clients:
    def __init__(self, db: Database, tokens: Tokens) -> None:
        self._db = db
        self._tokens = tokens

    def get(self, client_id: str) -> Client | None:
        row = self._db.execute("SELECT * FROM oauth_clients WHERE id = ?", (client_id,)).fetchone()
        if row is None:
            return None
        metadata = Metadata(**orjson.loads(row["metadata"]))
        return Client(row["id"], metadata, row["secret_hash"], row["agent_id"], bool(row["allowed"]))

    def save(self, client_id: str, metadata: Metadata, secret: str | None = None) -> None:
        """Outside a transaction, so that a stranger cannot make the gateway wait for the disk."""
        self._db.execute(
            "INSERT INTO oauth_clients (id, metadata, secret_hash, created_at) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET metadata = excluded.metadata",
            (client_id, orjson.dumps(asdict(metadata)).decode(), secret and digest(secret), clock.now()),
        )
        self._db.execute(
            "DELETE FROM oauth_clients WHERE rowid IN"
            " (SELECT rowid FROM oauth_clients WHERE NOT allowed ORDER BY created_at DESC LIMIT -1 OFFSET ?)",
            (MAX_STRANGERS,),
        )

    def create(self, agent: Agent) -> tuple[str, str]:
        """The id and secret of a new client-credentials client, which are about to appear on the Mac's screen."""
        client_id, secret = new_id("client"), new_secret()
        with self._db.transaction():
            self.save(client_id, Metadata(agent.name, SECRET_METHODS, ["client_credentials"]), secret)
            self._db.execute("UPDATE oauth_clients SET agent_id = ?, allowed = 1 WHERE id = ?", (agent.id, client_id))
            # Captures are held back by a shown token, so one that never works stands in for the secret.
            self._tokens.issue(agent.id, shown=True, expires_at=clock.now())
        return client_id, secret

    def spend_assertion(self, client_id: str, jti: str, expires_at: float) -> bool:
        """False if that assertion has been used before."""
        query = "INSERT OR IGNORE INTO oauth_assertions VALUES (?, ?)"
        return bool(self._db.execute(query, (digest(f"{client_id} {jti}"), expires_at)).rowcount)

    def forget(self) -> None:
        self._db.execute("DELETE FROM oauth_assertions WHERE expires_at < ?", (clock.now(),))
