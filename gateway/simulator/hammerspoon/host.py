"""One life of a Lua state, and the few things outside it that it may touch."""

import os
import select
import socket
import stat
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from lupa.lua54 import LuaRuntime

from gateway.simulator.hammerspoon.documents import Documents
from gateway.simulator.world import World

HERE = Path(__file__).resolve().parent
# Found by its path, since importing the worker's package would slow the start.
SPOON = HERE.parents[1] / "workers" / "hammerspoon" / "MacGateway.spoon"
_DEFAULT_SOCKET = b"~/.mac-gateway/hammerspoon.sock"
_console: deque[bytes] = deque(maxlen=1000)
"""Hammerspoon's console outlives a reload."""


class Host:
    def __init__(self, home: Path, gateway: Path) -> None:
        self._home = home.resolve()
        self._gateway = gateway
        self._documents = Documents(World(self._home))
        self._sockets: dict[int, socket.socket] = {}
        self.lua = LuaRuntime(
            encoding=None, register_eval=False, register_builtins=False, attribute_filter=_refuse, max_memory=2**29
        )
        services: dict[bytes, Callable[..., object]] = {
            b"pid": os.getpid,
            b"now": time.time,
            b"sleep": time.sleep,
            b"log": _console.append,
            b"console": lambda: b"".join(_console),
            b"models": _models,
            b"resolve": self._resolve,
            b"read": self._read,
            b"attribute": self._attribute,
            b"connect": self._connect,
            b"send": self._send,
            b"close": self._close,
            b"changed": self._documents.changed,
            b"lock": self._documents.lock,
            b"save": self._documents.save,
            b"unlock": self._documents.unlock,
        }
        paths = (os.fsencode(path) for path in (HERE, SPOON, self._home))
        self.sim: Any = self.lua.execute((HERE / "boot.lua").read_bytes(), self.lua.table_from(services), *paths)

    def run_until_reload(self) -> None:
        self.sim[b"start"]()
        turn, received = self.sim[b"turn"], self.sim[b"received"]
        while (pause := turn()) is not None:
            for number in select.select(list(self._sockets), [], [], pause)[0]:
                received(number, self._receive(number))
        self._documents.close()
        for number in list(self._sockets):
            self._close(number)

    def _path(self, given: bytes) -> Path | None:
        """The file that Lua means, if it is the gateway's socket, the simulated Mac's, or Lua that ships."""
        text = os.fsdecode(given)
        named = self._home / text[2:] if text.startswith("~/") else self._home / text
        path = (self._gateway if given == _DEFAULT_SOCKET else named).resolve()
        shipped = path.suffix == ".lua" and (path.is_relative_to(HERE) or path.is_relative_to(SPOON))
        allowed = shipped or path.is_relative_to(self._home) or path == self._gateway.resolve()
        return path if allowed and path.exists() else None

    def _resolve(self, given: bytes) -> bytes | None:
        path = self._path(given)
        return os.fsencode(path) if path else None

    def _read(self, given: bytes) -> bytes | None:
        path = self._path(given)
        return path.read_bytes() if path and path.is_file() else None

    def _attribute(self, given: bytes, name: bytes) -> bytes | int | None:
        if not (path := self._path(given)):
            return None
        status = path.stat()
        modes = {stat.S_IFDIR: b"directory", stat.S_IFREG: b"file", stat.S_IFSOCK: b"socket"}
        mode = modes.get(stat.S_IFMT(status.st_mode), b"other")
        known: dict[bytes, bytes | int] = {b"uid": status.st_uid, b"size": status.st_size, b"mode": mode}
        return known[name]

    def _connect(self, path: bytes) -> int | None:
        if path != os.fsencode(self._gateway.resolve()):
            return None
        connection = socket.socket(socket.AF_UNIX)
        if connection.connect_ex(path):
            connection.close()
            return None
        self._sockets[connection.fileno()] = connection
        return connection.fileno()

    def _receive(self, number: int) -> bytes | None:
        """Empty at the end of the stream, and None if there is nothing to read after all."""
        try:
            return self._sockets[number].recv(2**16, socket.MSG_DONTWAIT)
        except KeyError, BlockingIOError:
            return None
        except OSError:
            return b""

    def _send(self, number: int, data: bytes) -> None:
        with suppress(OSError):
            self._sockets[number].sendall(data)

    def _close(self, number: int) -> None:
        if connection := self._sockets.pop(number, None):
            connection.close()


def _models(name: bytes) -> bool:
    return any(file.name.startswith(os.fsdecode(name) + ".") for file in (HERE / "hs").iterdir())


def _refuse(*_: object) -> NoReturn:
    raise AttributeError("Lua may not look inside Python objects")
