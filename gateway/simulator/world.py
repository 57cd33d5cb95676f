"""The simulated Mac's state, shared by the simulator's processes and the tests."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson


class World:
    """Named JSON documents under the simulated `~`: one for the desktop, one for each app."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.folder = home / "Library" / "Simulator"

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def read(self, name: str) -> Any:
        return orjson.loads(self.path(name).read_bytes())

    def write(self, name: str, document: object) -> None:
        """Replaces a document in one step, so that a reader or a crash never meets half of it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.path(name).with_suffix(".draft")
        draft.write_bytes(orjson.dumps(document))
        draft.replace(self.path(name))

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Keeps other processes from changing a document meanwhile."""
        with self.path(name).with_suffix(".lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    @contextmanager
    def edit(self, name: str) -> Iterator[Any]:
        with self.lock(name):
            document = self.read(name)
            yield document
            self.write(name, document)
