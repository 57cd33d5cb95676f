"""Listens for the Spoon, and passes it requests."""

import asyncio
import itertools
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import orjson

from gateway.errors import CallError
from gateway.workers.hammerspoon import listener, spoon
from gateway.workers.hammerspoon.link import Link
from gateway.workers.health import Health
from gateway.workers.shares import Shares

MAX_REQUEST = 2 * 2**20
SLOTS = 32
SLOTS_EACH = 8
BACKLOG = 256
_HEARTBEAT = 0.5
_ABANDONED = 5
"""Seconds of silence after which a connection gives way to another, or is closed if it never said hello."""


class Hammerspoon:
    def __init__(self, socket: Path) -> None:
        self.socket = socket
        self._server: asyncio.Server | None = None
        self._fault = "the gateway is not running"
        self._links: set[Link] = set()
        self._link: Link | None = None
        self._change = asyncio.Event()
        self._shares = Shares("Hammerspoon", SLOTS, SLOTS_EACH, BACKLOG)
        self._ids = itertools.count(1)

    async def __aenter__(self) -> Self:
        await self._listen()
        self._watcher = asyncio.create_task(self._watch())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._watcher.cancel()
        if self._server:
            self._server.close()
            with suppress(OSError):
                listener.remove(self.socket)
        self._server, self._fault = None, "the gateway is not running"
        for link in list(self._links):
            link.close()
        await asyncio.wait([self._watcher])

    def health(self) -> Health:
        if self._link is None and self._server is None:
            detail = f"Nothing listens for Hammerspoon at {self.socket}: {self._fault}."
            return Health("unavailable", detail, "Make sure that you can create a file at that path.")
        if self._link is None:
            return Health("unavailable", "Hammerspoon has not connected.", spoon.how_to_install(self.socket))
        if self._link.version != spoon.VERSION:
            detail = f"Hammerspoon runs version {self._link.version!r} of the Spoon, and this is {spoon.VERSION}."
            return Health("unavailable", detail, f"Copy the Spoon again, then choose Reload Config:\n{spoon.COPY}")
        if self._link.busy:
            detail = "Hammerspoon is running Lua or waiting for an app."
            return Health("busy", detail, "If this lasts, force Hammerspoon to quit and open it again.")
        return Health("ready")

    async def connected(self, seconds: float) -> bool:
        """Waits until a Spoon of the right version is connected. One that already is counts."""
        return await self._until(lambda: self._usable() is not None, seconds)

    async def disconnected(self, seconds: float) -> bool:
        """Waits until the present connection has ended, as it does at a reload, even if another has replaced it."""
        link = self._link
        return await self._until(lambda: link is None or link.closed, seconds)

    async def request(self, agent: int, operation: str, data: Mapping[str, object], deadline: float) -> Any:
        """Runs an operation at most once. `deadline` is in seconds from now, and includes the wait for a turn."""
        id, end = next(self._ids), time.monotonic() + deadline
        frame = _frame({"id": id, "op": operation, "by": time.time() + deadline, "data": dict(data)})
        await self._shares.take(agent, deadline)
        try:
            # Held back here, a request that runs out of time is known not to have acted.
            free = self._free() or await self._until(self._free, end - time.monotonic())
            link, left = self._usable(), end - time.monotonic()
            if link is None:
                cause = "runs another version of the gateway's Spoon" if self._link else "is not connected"
                raise CallError("unavailable", f"Hammerspoon {cause}.", "Try again shortly, then tell the owner.")
            if not free or left <= 0:
                raise CallError("timeout", "Hammerspoon stayed busy, so nothing was sent.", "Try again.")
            return await link.exchange(id, frame, left)
        finally:
            self._shares.release(agent)

    def _usable(self) -> Link | None:
        return self._link if self._link and self._link.version == spoon.VERSION else None

    def _free(self) -> bool:
        return self._link is None or not self._link.busy

    async def _until(self, condition: Callable[[], bool], seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await self._change.wait()
        return condition()

    def _changed(self, link: Link) -> None:
        if link.closed:
            self._links.discard(link)
            if link is self._link:
                self._link = None
        elif link.version is None:
            self._links.add(link)
        elif link is not self._link:
            self._admit(link)
        self._change.set()
        self._change.clear()

    def _admit(self, link: Link) -> None:
        """A working connection keeps its place, so that a second Spoon cannot cut off its requests."""
        present = self._link
        outdated = self._usable() is None and link.version == spoon.VERSION
        if present and present.silence < _ABANDONED and not outdated:
            link.close()
            return
        self._link = link
        if present:
            present.close()

    async def _listen(self) -> None:
        if self._server:
            self._server.close()
            self._server = None
        try:
            self._server = await asyncio.get_running_loop().create_server(
                lambda: Link(self._changed), sock=listener.listen(self.socket)
            )
        except OSError as error:
            self._fault = error.strerror or str(error)

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT)
            for link in list(self._links):
                if link is self._link:
                    link.ping()
                elif link.silence > _ABANDONED:
                    link.close()
            if self._link is None and not self._listening():
                await self._listen()

    def _listening(self) -> bool:
        """macOS clears old files out of temporary folders, and the socket may be one of them."""
        with suppress(OSError):
            return self._server is not None and self.socket.is_socket()
        return False


def _frame(request: dict[str, object]) -> bytes:
    try:
        frame = orjson.dumps(request, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError as error:
        raise CallError("invalid_arguments", f"A value cannot be sent to Hammerspoon: {error}.", "") from None
    if len(frame) > MAX_REQUEST:
        raise CallError("invalid_arguments", f"A request to Hammerspoon is limited to {MAX_REQUEST} bytes.", "")
    return frame
