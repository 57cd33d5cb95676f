"""The connection, its transactions and the schema's migrations."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gateway.errors import OwnerError

MIGRATIONS = Path(__file__).with_name("migrations")
WAL_BYTES = 8 * 2**20
"""What the write-ahead log shrinks back to, after a large write or a long read has made it grow."""


class Database:
    """One connection, for one thread. The server and each command have their own."""

    def __init__(self, path: Path, wait: float) -> None:
        """`wait` is how many seconds to wait for another process's write."""
        self.on_commit: Callable[[], None] | None = None
        self._commits = 0
        self._wait = wait
        self._locked_out = False
        self._on_rollback: list[Callable[[], None]] = []
        if not path.exists():
            # SQLite gives its side files the mode of the database.
            path.touch(mode=0o600)
        self._connection = sqlite3.connect(path, timeout=5, isolation_level=None)
        self._connection.row_factory = sqlite3.Row
        self.executemany = self._connection.executemany
        for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "fullfsync = ON"):
            self.execute(f"PRAGMA {pragma}")
        self.execute("PRAGMA secure_delete = FAST")
        self.execute(f"PRAGMA journal_size_limit = {WAL_BYTES}")
        self._migrate(path)
        self._be_patient()

    def execute(self, statement: str, values: Any = ()) -> sqlite3.Cursor:
        """After one wait in vain, later writes fail at once, since the server's every caller waits with each."""
        try:
            return self._connection.execute(statement, values)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                self._locked_out = True
                self._connection.execute("PRAGMA busy_timeout = 0")
            raise

    def notice_release(self) -> None:
        """Lets writes wait again, once the lock that outlasted their wait is gone."""
        if self._locked_out:
            with suppress(sqlite3.OperationalError):
                self.execute("BEGIN IMMEDIATE")
                self._connection.rollback()
                self._be_patient()

    def if_rolled_back(self, undo: Callable[[], None]) -> None:
        if self._connection.in_transaction:
            self._on_rollback.append(undo)

    def close(self) -> None:
        self._connection.close()

    def version(self) -> int:
        """A number that changes with every `transaction` here and with every write by another process."""
        others: int = self.execute("PRAGMA data_version").fetchone()[0]
        return others + self._commits

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on the disk before it returns. A nested one joins the outer.

        A write outside a transaction survives a crash of the process, but perhaps not a power cut.
        Never await inside one: every task shares the connection.
        """
        if self._connection.in_transaction:
            yield
            return
        self.execute("PRAGMA synchronous = FULL")
        try:
            with self.together():
                yield
        finally:
            self.execute("PRAGMA synchronous = NORMAL")
            self._commits += 1
        if self.on_commit:
            self.on_commit()

    @contextmanager
    def together(self) -> Iterator[None]:
        """All or nothing, and otherwise like writes outside a transaction. Never await inside it."""
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
            self._on_rollback.clear()
        finally:
            while self._on_rollback:
                self._on_rollback.pop()()
            self._connection.rollback()

    def _be_patient(self) -> None:
        self.execute(f"PRAGMA busy_timeout = {self._wait * 1000:.0f}")
        self._locked_out = False

    def _migrate(self, path: Path) -> None:
        steps = {int(file.name[:4]): file for file in sorted(MIGRATIONS.glob("*.sql"))}
        if self._schema() > max(steps):
            raise OwnerError(f"{path} was written by a newer mac-gateway. Upgrade this one.")
        if self._schema() == max(steps):
            return
        with self.transaction():
            # Read again under the write lock, in case another process has just done this.
            for number in [number for number in steps if number > self._schema()]:
                for statement in _statements(steps[number].read_text(encoding="utf-8")):
                    self.execute(statement)
                self.execute(f"PRAGMA user_version = {number}")

    def _schema(self) -> int:
        number: int = self.execute("PRAGMA user_version").fetchone()[0]
        return number


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit the transaction that makes a migration all or nothing."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
