"""How a command asks the running server to do something that needs the workers.

The database carries the question, so the right to ask is the right to open the state folder, and no port is involved.
"""

import time
from typing import Any

import orjson

from gateway import clock
from gateway.errors import OwnerError
from gateway.store.database import Database

START_SECONDS = 10


class Errands:
    def __init__(self, db: Database) -> None:
        self._db = db

    def ask(self, kind: str, seconds: float, /, **question: object) -> Any:
        """For a command: waits for the server's answer."""
        try:
            values = kind, orjson.dumps(question).decode(), clock.now() + START_SECONDS
        except orjson.JSONEncodeError as error:
            raise OwnerError(f"That cannot be put to the gateway: {error}.") from None
        errand = self._db.execute("INSERT INTO errands (kind, question, start_by) VALUES (?, ?, ?)", values).lastrowid
        started = time.monotonic()
        try:
            while True:
                taken, answer = self._db.execute("SELECT taken, answer FROM errands WHERE id = ?", (errand,)).fetchone()
                if answer is not None:
                    break
                if time.monotonic() - started > (seconds if taken else START_SECONDS):
                    raise OwnerError(
                        "The running gateway did not answer in time. See its log, and `mac-gateway audit`."
                    )
                time.sleep(0.01)
        finally:
            self._db.execute("DELETE FROM errands WHERE id = ?", (errand,))
        match orjson.loads(answer):
            case {"error": message}:
                raise OwnerError(message)
            case reply:
                return reply["result"]

    def take(self) -> list[tuple[int, str, dict[str, Any]]]:
        """For the server: each new errand, once."""
        if not self._db.execute("SELECT 1 FROM errands WHERE NOT taken").fetchone():
            return []
        self._db.execute(
            "DELETE FROM errands WHERE start_by < ? AND (NOT taken OR answer IS NOT NULL)", (clock.now() - 3600,)
        )
        rows = self._db.execute("UPDATE errands SET taken = 1 WHERE NOT taken RETURNING *").fetchall()
        return [
            (row["id"], row["kind"], orjson.loads(row["question"])) for row in rows if row["start_by"] > clock.now()
        ]

    def answer(self, errand: int, reply: dict[str, object]) -> None:
        self._db.execute("UPDATE errands SET answer = ? WHERE id = ?", (orjson.dumps(reply).decode(), errand))
