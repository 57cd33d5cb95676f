"""The owner's passkeys. Each belongs to one host name."""

import sqlite3
from dataclasses import astuple, dataclass

from gateway import clock
from gateway.errors import OwnerError
from gateway.store.audit import AuditLog
from gateway.store.database import Database
from gateway.store.sign_in import Session, SignIn


@dataclass(frozen=True, slots=True)
class Passkey:
    id: str
    host: str
    name: str
    public_key: bytes
    sign_count: int
    created_at: float
    last_used_at: float | None = None


class Passkeys:
    def __init__(self, db: Database, audit: AuditLog, sign_in: SignIn) -> None:
        self._db = db
        self._audit = audit
        self._sign_in = sign_in

    def all(self) -> list[Passkey]:
        return [Passkey(*row) for row in self._db.execute("SELECT * FROM passkeys ORDER BY created_at")]

    def at(self, host: str) -> list[Passkey]:
        return [passkey for passkey in self.all() if passkey.host == host]

    def get(self, passkey_id: str) -> Passkey | None:
        return next((passkey for passkey in self.all() if passkey.id == passkey_id), None)

    def add(self, passkey: Passkey, by: Session) -> None:
        with self._db.transaction():
            try:
                self._db.execute("INSERT INTO passkeys VALUES (?, ?, ?, ?, ?, ?, ?)", astuple(passkey))
            except sqlite3.IntegrityError:
                raise OwnerError("That passkey is already enrolled.") from None
            self._sign_in.enrolled(by, passkey.id)
            self._audit.owner("add_passkey", f"The owner added the passkey “{passkey.name}” for {passkey.host}.")

    def used(self, passkey: Passkey, sign_count: int) -> bool:
        """Records a signature, and says whether the passkey is still enrolled."""
        query = "UPDATE passkeys SET sign_count = max(sign_count, ?), last_used_at = ? WHERE id = ?"
        return bool(self._db.execute(query, (sign_count, clock.now(), passkey.id)).rowcount)

    def remove(self, passkey_id: str, by: Session) -> None:
        """Also signs out the other browsers that it signed in."""
        with self._db.transaction():
            row = self._db.execute("DELETE FROM passkeys WHERE id = ? RETURNING *", (passkey_id,)).fetchone()
            if row is None:
                raise OwnerError("That passkey has already been removed.")
            self._sign_in.passkey_removed(passkey_id, by)
            self._audit.owner("remove_passkey", f"The owner removed the passkey “{row['name']}” for {row['host']}.")
