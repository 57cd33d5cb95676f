"""One-time links, and the console sessions that they begin."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from gateway import clock
from gateway.credentials import digest, new_secret
from gateway.store.database import Database

LINK_SECONDS = 120
PRESENCE_SECONDS = 600
SESSION_SECONDS = 30 * 86400


@dataclass(frozen=True, slots=True)
class Session:
    secret: str
    origin: str
    """The address at which the owner signed in. It comes from the link, never from a header."""
    link_redeemed_at: float | None

    @property
    def host(self) -> str:
        """The name to which this session's passkeys belong."""
        return urlsplit(self.origin).hostname or ""

    @property
    def link_is_fresh(self) -> bool:
        return self.link_redeemed_at is not None and 0 <= clock.now() - self.link_redeemed_at < PRESENCE_SECONDS

    @property
    def csrf(self) -> str:
        return digest(f"csrf {self.secret}").hex()


class SignIn:
    def __init__(self, db: Database) -> None:
        self._db = db

    def new_link(self, origin: str) -> str:
        secret = new_secret()
        with self._db.transaction():
            self._db.execute("DELETE FROM sign_in_links WHERE expires_at <= ?", (clock.now(),))
            self._db.execute(
                "INSERT INTO sign_in_links VALUES (?, ?, ?)", (digest(secret), origin, clock.now() + LINK_SECONDS)
            )
        return f"{origin}/sign-in?link={secret}"

    def link_unspent_until(self) -> float:
        latest: float | None = self._db.execute("SELECT max(expires_at) FROM sign_in_links").fetchone()[0]
        return latest or 0

    def redeem(self, link: str) -> Session | None:
        live, values = "FROM sign_in_links WHERE hash = ? AND expires_at > ?", (digest(link), clock.now())
        # Looking first keeps a stranger's guesses from taking the write lock.
        if not self._db.execute(f"SELECT 1 {live}", values).fetchone():
            return None
        with self._db.transaction():
            row = self._db.execute(f"DELETE {live} RETURNING origin", values).fetchone()
            return self.begin(row[0], link_redeemed_at=clock.now()) if row else None

    def begin(self, origin: str, link_redeemed_at: float | None = None, passkey_id: str | None = None) -> Session:
        session = Session(new_secret(), origin, link_redeemed_at)
        with self._db.transaction():
            self._db.execute("DELETE FROM console_sessions WHERE expires_at <= ?", (clock.now(),))
            self._db.execute(
                "INSERT INTO console_sessions (hash, origin, link_redeemed_at, passkey_id, expires_at)"
                " VALUES (?, ?, ?, ?, ?)",
                (digest(session.secret), origin, link_redeemed_at, passkey_id, clock.now() + SESSION_SECONDS),
            )
        return session

    def session(self, secret: str) -> Session | None:
        query = "SELECT origin, link_redeemed_at FROM console_sessions WHERE hash = ? AND expires_at > ?"
        row = self._db.execute(query, (digest(secret), clock.now())).fetchone()
        return Session(secret, *row) if row else None

    def end(self, session: Session) -> None:
        with self._db.transaction():
            self._db.execute("DELETE FROM console_sessions WHERE hash = ?", (digest(session.secret),))

    def others(self, session: Session) -> int:
        query = "SELECT count(*) FROM console_sessions WHERE hash != ? AND expires_at > ?"
        count: int = self._db.execute(query, (digest(session.secret), clock.now())).fetchone()[0]
        return count

    def end_others(self, session: Session) -> None:
        with self._db.transaction():
            self._db.execute("DELETE FROM console_sessions WHERE hash != ?", (digest(session.secret),))

    def enrolled(self, session: Session, passkey_id: str) -> None:
        """A link enrols one passkey, and the session then ends with that passkey."""
        query = "UPDATE console_sessions SET link_redeemed_at = NULL, passkey_id = ? WHERE hash = ?"
        self._db.execute(query, (passkey_id, digest(session.secret)))

    def passkey_removed(self, passkey_id: str, by: Session) -> None:
        """Earlier links stop counting, or a cookie could remove the last passkey and then approve without one."""
        self._db.execute("UPDATE console_sessions SET link_redeemed_at = NULL")
        query = "DELETE FROM console_sessions WHERE passkey_id = ? AND hash != ?"
        self._db.execute(query, (passkey_id, digest(by.secret)))
