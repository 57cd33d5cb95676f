"""The browsers that have asked for Web Push."""

from dataclasses import dataclass

from gateway import clock
from gateway.errors import OwnerError
from gateway.store.audit import AuditLog
from gateway.store.database import Database

MAX_SUBSCRIPTIONS = 20


@dataclass(frozen=True, slots=True)
class Subscription:
    id: int
    endpoint: str
    public_key: bytes
    auth: bytes
    origin: str
    name: str
    created_at: float
    problem: str | None


class Subscriptions:
    def __init__(self, db: Database, audit: AuditLog) -> None:
        self._db = db
        self._audit = audit

    def all(self) -> list[Subscription]:
        return [Subscription(*row) for row in self._db.execute("SELECT * FROM push_subscriptions ORDER BY id")]

    def add(self, endpoint: str, public_key: bytes, auth: bytes, origin: str, name: str) -> None:
        with self._db.transaction():
            self._db.execute(
                "INSERT OR REPLACE INTO push_subscriptions VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)",
                (endpoint, public_key, auth, origin, name, clock.now()),
            )
            if len(self.all()) > MAX_SUBSCRIPTIONS:
                raise OwnerError(f"At most {MAX_SUBSCRIPTIONS} devices can be notified. Turn one off first.")
            self._audit.owner("add_push", f"The owner turned on notifications for {name}.")

    def remove(self, subscription_id: int, why: str = "The owner turned off notifications for {name}.") -> None:
        with self._db.transaction():
            query = "DELETE FROM push_subscriptions WHERE id = ? RETURNING name"
            if row := self._db.execute(query, (subscription_id,)).fetchone():
                self._audit.owner("remove_push", why.format(name=row[0]))

    def note(self, subscription: Subscription, problem: str | None) -> None:
        self._db.execute("UPDATE push_subscriptions SET problem = ? WHERE id = ?", (problem, subscription.id))
