"""OAuth clients' requests to be let in, which the owner finds by their pairing codes."""

import itertools
import re
import secrets
import sqlite3
import unicodedata
from dataclasses import asdict, dataclass
from typing import Literal
from urllib.parse import urlsplit

import orjson

from gateway import clock
from gateway.agents import Agent, Grant, Tier, parse_scopes
from gateway.credentials import digest, new_id, new_secret
from gateway.errors import OwnerError
from gateway.store.agents import Agents
from gateway.store.audit import AuditLog
from gateway.store.clients import Client
from gateway.store.database import Database

PAIRING_SECONDS = 900
CODE_SECONDS = 300
MAX_WAITING = 2000
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # No vowels, so no words and nothing that looks like a digit.

Status = Literal["waiting", "allowed", "denied", "sent", "spent"]


@dataclass(frozen=True, slots=True)
class Callback:
    uri: str
    named: bool
    """Whether the request named the URI, in which case the token request must name it too."""
    state: str | None
    challenge: str


@dataclass(frozen=True, slots=True)
class Pairing:
    id: str
    code: str
    client_id: str
    client_name: str
    """Whatever the client chose to call itself."""
    requested: frozenset[Tier]
    """Empty if the client named no tier."""
    callback: Callback | None
    status: Status
    agent_id: int | None
    polled_at: float
    expires_at: float

    @property
    def expired(self) -> bool:
        return self.expires_at <= clock.now()

    @property
    def destination(self) -> str:
        """Who gets the access, in the owner's words. Unlike the name, the client cannot make this up."""
        if self.callback is None:
            return "whichever device shows this code"
        parts = urlsplit(self.callback.uri)
        if parts.scheme not in ("http", "https"):
            return f"the app that opens {parts.scheme}://{parts.netloc}"
        return parts.netloc.lower() + (", a program on the browser's computer" if parts.hostname in LOOPBACK else "")


class Pairings:
    def __init__(self, db: Database, audit: AuditLog, agents: Agents) -> None:
        self._db = db
        self._audit = audit
        self._agents = agents

    def begin(self, client: Client, holder: str, requested: frozenset[Tier], callback: Callback | None) -> Pairing:
        """Outside a transaction, so that a stranger cannot make the gateway wait for the disk."""
        self._db.execute(
            "DELETE FROM oauth_pairings WHERE status = 'waiting' AND rowid IN"
            " (SELECT rowid FROM oauth_pairings ORDER BY expires_at DESC LIMIT -1 OFFSET ?)",
            (MAX_WAITING - 1,),
        )
        back = callback and orjson.dumps(asdict(callback)).decode()
        values = digest(holder), client.id, client.metadata.name, " ".join(sorted(requested)), back
        rows: list[sqlite3.Row] = []
        while not rows:
            code = "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(2))
            rows = self._db.execute(
                "INSERT INTO oauth_pairings (id, code, holder, client_id, client_name, requested, callback, status,"
                " expires_at) VALUES (?, ?, ?, ?, ?, ?, ?, 'waiting', ?) ON CONFLICT DO NOTHING RETURNING *",
                (new_id("pair"), code, *values, clock.now() + PAIRING_SECONDS),
            ).fetchall()
        return _pairing(rows[0])

    def get(self, pairing_id: str) -> Pairing | None:
        return self._find("id = ?", pairing_id)

    def held_by(self, holder: str) -> Pairing | None:
        return self._find("holder = ? AND status != 'spent' ORDER BY expires_at DESC", digest(holder))

    def with_authorization(self, code: str) -> Pairing | None:
        return self._find("authorization_hash = ?", digest(code))

    def waiting(self, typed: str) -> Pairing:
        """The request with this pairing code, in any letter case and with or without its dash."""
        letters = "".join(filter(str.isalnum, typed)).upper()
        if not re.fullmatch("[A-Z]{8}", letters):
            raise OwnerError(f"{typed[:20]!r} is not a pairing code, which has eight letters, as in ABCD-EFGH.")
        code = f"{letters[:4]}-{letters[4:]}"
        pairing = self._find("code = ? AND status = 'waiting'", code)
        if pairing is None or pairing.expired:
            raise OwnerError(f"No client is waiting with the code {code}. A code works once, within 15 minutes.")
        return pairing

    def free_name(self, pairing: Pairing) -> str:
        """A name for the new agent: the client's own, reduced to plain letters, and numbered if it is taken."""
        plain = unicodedata.normalize("NFKD", pairing.client_name).encode("ascii", "ignore").decode()
        stem = " ".join(re.findall(r"[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*", plain))[:40].rstrip(" ._-") or "client"
        taken = {agent.name.lower() for agent in self._agents.all() if agent.status != "revoked"}
        names = itertools.chain([stem], (f"{stem} {number}" for number in itertools.count(2)))
        return next(name for name in names if name.lower() not in taken)

    def connected_as(self, pairing: Pairing) -> list[str]:
        """The agents that this client already has. Only a hint, since anyone can give a client's id."""
        query = (
            "SELECT name FROM agents JOIN oauth_connections ON agent_id = agents.id"
            " WHERE client_id = ? AND status != 'revoked' ORDER BY name"
        )
        return [row[0] for row in self._db.execute(query, (pairing.client_id,))]

    def allow(self, pairing: Pairing, who: str | Agent, grant: Grant, where: str) -> Agent:
        """Makes an agent with the name `who`, or reconnects the agent `who`."""
        with self._db.transaction():
            agent = self._agents.create(who, grant) if isinstance(who, str) else self._agents.get(who.id)
            if isinstance(who, Agent) and grant != who.grant:
                agent = self._agents.edit(agent, grant)
            if (standing := agent.standing(clock.now())) in ("revoked", "expired"):
                raise OwnerError(f"{agent.name} is {standing}, and cannot be reconnected.")
            self._cut_off(agent)
            self._decide(pairing, "allowed", agent.id)
            query = "UPDATE oauth_clients SET allowed = 1 WHERE id = ?"
            if not self._db.execute(query, (pairing.client_id,)).rowcount:
                raise OwnerError("That client's registration has lapsed. Connect again from the client.")
            sentence = f"The owner connected {agent.name} {where}. Access went to {pairing.destination}."
            self._audit.owner("connect_agent", sentence, agent.id)
        return agent

    def deny(self, pairing: Pairing) -> None:
        with self._db.transaction():
            self._decide(pairing, "denied", None)

    def authorize(self, pairing: Pairing) -> str:
        """A new authorization code, in place of any that the browser failed to deliver."""
        code = new_secret()
        self._db.execute(
            "UPDATE oauth_pairings SET status = 'sent', authorization_hash = ?, expires_at = min(expires_at, ?)"
            " WHERE id = ?",
            (digest(code), clock.now() + CODE_SECONDS, pairing.id),
        )
        return code

    def spend(self, pairing: Pairing) -> None:
        self._db.execute("UPDATE oauth_pairings SET status = 'spent' WHERE id = ?", (pairing.id,))

    def polled(self, pairing: Pairing) -> None:
        self._db.execute("UPDATE oauth_pairings SET polled_at = ? WHERE id = ?", (clock.now(), pairing.id))

    def forget(self) -> None:
        """A while after they expire, so that a device is told `expired_token`."""
        self._db.execute("DELETE FROM oauth_pairings WHERE expires_at < ?", (clock.now() - CODE_SECONDS,))

    def _cut_off(self, agent: Agent) -> None:
        """At once, or the earlier client would have the new grant for as long as the new one stayed away."""
        for statement in (
            "DELETE FROM tokens WHERE agent_id = ? AND connection_id IS NOT NULL",
            # No refresh token matches it now. The row stays, for the tiers that it remembers.
            "UPDATE oauth_connections SET hash = randomblob(32) WHERE agent_id = ?",
            "DELETE FROM oauth_pairings WHERE agent_id = ?",
        ):
            self._db.execute(statement, (agent.id,))

    def _decide(self, pairing: Pairing, status: Status, agent_id: int | None) -> None:
        changed = self._db.execute(
            "UPDATE oauth_pairings SET status = ?, agent_id = ?, expires_at = ?"
            " WHERE id = ? AND status = 'waiting' AND expires_at > ?",
            (status, agent_id, clock.now() + PAIRING_SECONDS, pairing.id, clock.now()),
        )
        if not changed.rowcount:
            raise OwnerError("That request has expired or been decided. Connect again from the client.")

    def _find(self, condition: str, value: str | bytes) -> Pairing | None:
        row = self._db.execute(f"SELECT * FROM oauth_pairings WHERE {condition}", (value,)).fetchone()
        return _pairing(row) if row else None


def _pairing(row: sqlite3.Row) -> Pairing:
    plain = ("id", "code", "client_id", "client_name", "status", "agent_id", "polled_at", "expires_at")
    callback = row["callback"] and Callback(**orjson.loads(row["callback"]))
    return Pairing(requested=parse_scopes([row["requested"]]), callback=callback, **{key: row[key] for key in plain})
