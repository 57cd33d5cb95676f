"""One connection from the Spoon: its frames, its heartbeat and the requests in flight on it."""

import asyncio
from collections.abc import Callable
from typing import Any, cast, get_args

import orjson

from gateway.errors import CallError, Code, LostInFlight

MAX_ANSWER = 32 * 2**20
_PATIENCE = 0.5
"""Seconds for which a heartbeat may go unanswered before Hammerspoon counts as busy."""


class Link(asyncio.Protocol):
    def __init__(self, changed: Callable[[Link], None]) -> None:
        """`changed` is called when the link opens, is greeted, stops being busy or closes."""
        self.version: str | None = None
        self.closed = False
        self._changed = changed
        self._loop = asyncio.get_running_loop()
        self._partial = bytearray()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._asked_at: float | None = self._loop.time()
        self._blocked = False

    @property
    def silence(self) -> float:
        """Seconds for which the Spoon has owed a sign of life."""
        return 0 if self._asked_at is None else self._loop.time() - self._asked_at

    @property
    def busy(self) -> bool:
        return self._blocked or self.silence > _PATIENCE

    def ping(self) -> None:
        if self._asked_at is None and not self._transport.is_closing():
            self._asked_at = self._loop.time()
            self._transport.write(b"{}\n")

    async def exchange(self, id: int, frame: bytes, seconds: float) -> Any:
        answer = self._waiting[id] = self._loop.create_future()
        timer = self._loop.call_later(seconds, _give_up, answer)
        try:
            self._transport.write(frame)
            return await answer
        finally:
            timer.cancel()
            del self._waiting[id]

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        self._transport.abort()
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(LostInFlight("unavailable", "Hammerspoon disconnected before it answered."))
        self._changed(self)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._changed(self)

    def eof_received(self) -> None:
        self.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self.close()

    def data_received(self, data: bytes) -> None:
        *lines, rest = data.split(b"\n")
        if lines and self._partial:
            lines[0] = bytes(self._partial) + lines[0]
            self._partial.clear()
        self._partial += rest
        was_busy = self.busy
        for line in lines:
            self._receive(line)
        if len(self._partial) > MAX_ANSWER:
            self.close()
        elif was_busy and not self.busy:
            self._changed(self)

    def _receive(self, line: bytes) -> None:
        try:
            frame = orjson.loads(line)
        except orjson.JSONDecodeError:
            return
        if not isinstance(frame, dict):
            return
        if self.version is None:
            if isinstance(frame.get("hello"), str):
                self.version, self._asked_at = frame["hello"][:40], None
                self._changed(self)
            return
        self._asked_at = None
        self._blocked = "busy" in frame
        id = frame.get("id")
        answer = self._waiting.get(id) if type(id) is int else None
        if answer is None or answer.done():
            return
        if "result" in frame:
            answer.set_result(frame["result"])
        else:
            answer.set_exception(_error(frame.get("error")))


def _give_up(answer: asyncio.Future[Any]) -> None:
    if not answer.done():
        answer.set_exception(LostInFlight("timeout", "Hammerspoon did not answer in time."))


def _error(error: object) -> CallError:
    match error:
        case {"code": code, "message": str(message), "hint": str(hint), **rest} if code in get_args(Code):
            return CallError(code, message[:500], hint[:500], private=str(rest.get("private", ""))[:2000])
    return LostInFlight("unavailable", "Hammerspoon's answer could not be read.")
