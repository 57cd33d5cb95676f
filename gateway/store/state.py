"""Single facts about the whole gateway."""

from gateway.store.audit import AuditLog
from gateway.store.database import Database


class State:
    def __init__(self, db: Database, audit: AuditLog) -> None:
        self._db = db
        self._audit = audit

    def get(self, key: str) -> str | None:
        row = self._db.execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def set(self, key: str, value: str) -> None:
        with self._db.transaction():
            self._db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, value))

    @property
    def paused(self) -> bool:
        return self.get("paused") == "yes"

    def set_paused(self, paused: bool) -> None:
        with self._db.transaction():
            self.set("paused", "yes" if paused else "no")
            verb = "pause" if paused else "resume"
            self._audit.owner(f"{verb}_all", f"The owner {verb}d all agents.")
