"""Writing an app's SQLite store afresh from its simulated objects."""

import sqlite3
import threading
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path

Rows = Iterable[tuple[str, Mapping[str, object]]]
"""Each is a table's name and one row of it."""


def image(schema: str, rows: Rows) -> bytes:
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(schema)
        for table, row in rows:
            db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()])
        db.commit()
        return db.serialize()


def replace(path: Path, data: bytes) -> None:
    """In one step, so that a reader never meets half a store."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_bytes(data)
    draft.replace(path)


def follow(files: Mapping[Path, bytes], lag: float) -> None:
    """A real app's store shows a change a moment after the app has answered."""

    def write() -> None:
        for path, data in files.items():
            replace(path, data)

    if lag:
        threading.Timer(lag, write).start()
    else:
        write()
