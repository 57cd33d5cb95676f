"""The world's documents as the Lua side needs them: read again only when changed, and locked while edited."""

import os
import re
from contextlib import ExitStack
from typing import BinaryIO

import orjson

from gateway.simulator.world import World


class Documents:
    def __init__(self, world: World) -> None:
        self._world = world
        self._seen: dict[bytes, tuple[BinaryIO, tuple[int, int]]] = {}
        self._locks = ExitStack()

    def changed(self, name: bytes) -> bytes | None:
        """A document's JSON, or None if it is as this process last read or saved it."""
        if seen := self._seen.get(name):
            status = os.stat(seen[0].name)  # noqa: PTH116 (building a Path would double the cost of each request)
            if seen[1] == (status.st_ino, status.st_mtime_ns):
                return None
        return self._open(name).read()

    def lock(self, name: bytes) -> None:
        self._locks.enter_context(self._world.lock(_checked(name)))

    def save(self, name: bytes, text: bytes) -> None:
        self._world.write(_checked(name), orjson.Fragment(text))
        self._open(name)

    def unlock(self) -> None:
        self._locks.close()

    def close(self) -> None:
        self.unlock()
        for file, _ in self._seen.values():
            file.close()

    def _open(self, name: bytes) -> BinaryIO:
        # While the file is held open, no replacement can be given its inode number.
        file = self._world.path(_checked(name)).open("rb")
        status = os.fstat(file.fileno())
        if name in self._seen:
            self._seen[name][0].close()
        self._seen[name] = file, (status.st_ino, status.st_mtime_ns)
        return file


def _checked(name: bytes) -> str:
    if not re.fullmatch(rb"[\w-]+", name):
        raise ValueError(f"{name!r} is not a document's name")
    return name.decode()
