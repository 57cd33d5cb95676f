"""Queues each app's events for that app's child, and turns replies into values or errors."""

import asyncio
import sys
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import Any, Self

import orjson

from gateway.errors import CallError, LostInFlight
from gateway.workers.applescript.child import Child, Ended
from gateway.workers.applescript.events import Event
from gateway.workers.applescript.failures import classify, classify_script
from gateway.workers.applescript.wire import decode, encode
from gateway.workers.health import Health
from gateway.workers.turns import Turns

# -P keeps the working directory, where an agent may be able to write, off the child's import path.
_REAL = (sys.executable, "-P", "-m", "gateway.workers.applescript")
_SCRIPTS = "The script"
_LARGE_REPLY = 50_000


class AppleScript:
    """`command` is the child's argument vector. A child ends after `idle` seconds without a request."""

    def __init__(self, command: Sequence[str] | None = None, *, idle: float = 300) -> None:
        self._command = command
        self._idle = idle
        self._turns = {_SCRIPTS: Turns("AppleScript", 4)}
        self._resting: dict[str, tuple[Child, asyncio.TimerHandle]] = {}
        self._working: set[Child] = set()
        self._closing: set[asyncio.Task[None]] = set()
        self._stopped = False

    async def __aenter__(self) -> Self:
        self._stopped = False
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stopped = True
        for child in self._working:
            child.kill()
        for app in list(self._resting):
            self._retire(app)
        await asyncio.gather(*self._closing)

    def health(self) -> Health:
        return self._health

    @cached_property
    def _health(self) -> Health:
        if self._command is None and sys.platform != "darwin":
            fix = "Run the gateway on a Mac, or try `mac-gateway demo`."
            return Health("unavailable", "Apple events need macOS.", fix)
        if self._command is None and find_spec("appscript") is None:
            fix = "Run `pip install appscript` in the gateway's environment, and restart it."
            return Health("unavailable", "The appscript package is not installed.", fix)
        return Health("ready")

    async def send(self, agent: int, event: Event, deadline: float) -> Any:
        """Sends an event once. `deadline` is in seconds, and includes the wait for a turn."""
        line = await self._ask(event.app.name, agent, {"event": encode(event), "seconds": deadline}, deadline)
        return await asyncio.to_thread(_value, event, line) if len(line) > _LARGE_REPLY else _value(event, line)

    async def script(self, agent: int, source: str, deadline: float) -> dict[str, Any]:
        """Runs AppleScript source. The answer has its `output`, and whether that was `truncated`."""
        reply = _reply(await self._ask(_SCRIPTS, agent, {"script": source}, deadline))
        if "number" in reply:
            raise classify_script(reply["number"], reply["text"])
        return dict(decode(reply["value"]))

    async def _ask(self, app: str, agent: int, request: object, deadline: float) -> bytes:
        if self._health.state == "unavailable":
            raise CallError("unavailable", self._health.detail, f"Tell the owner: {self._health.fix}")
        try:
            line = orjson.dumps(request, option=orjson.OPT_APPEND_NEWLINE)
        except orjson.JSONEncodeError as error:
            raise CallError("invalid_arguments", f"A value cannot be sent: {error}.", "") from None
        until = asyncio.get_running_loop().time() + deadline
        if app not in self._turns:
            self._turns[app] = Turns(app, 1)
        await self._turns[app].take(agent, deadline)
        try:
            if app in self._resting:
                try:
                    return await self._use(app, self._wake(app), line, until)
                except Ended:
                    pass  # It died while resting and sent nothing, so a new child is no second attempt.
            if self._stopped:
                raise Ended(app)
            return await self._use(app, await Child.start(app, self._command or _REAL), line, until)
        finally:
            self._turns[app].release()

    async def _use(self, app: str, child: Child, request: bytes, until: float) -> bytes:
        self._working.add(child)
        reply = None
        try:
            reply = await child.ask(request, until)
            return reply
        finally:
            self._working.remove(child)
            # Each script has its own process group, so that a deadline kills only what that script started.
            if reply is None or app == _SCRIPTS or self._stopped:
                self._close(child)
            else:
                self._resting[app] = child, asyncio.get_running_loop().call_later(self._idle, self._retire, app)

    def _wake(self, app: str) -> Child:
        child, timer = self._resting.pop(app)
        timer.cancel()
        return child

    def _retire(self, app: str) -> None:
        self._close(self._wake(app))

    def _close(self, child: Child) -> None:
        task = asyncio.create_task(child.close())
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)


def _reply(line: bytes) -> Any:
    reply = orjson.loads(line)
    if "unsupported" in reply:
        raise CallError("unsupported", reply["unsupported"], "")
    return reply


def _value(event: Event, line: bytes) -> Any:
    try:
        reply = _reply(line)
        if "number" in reply:
            raise classify(event.app.name, reply["number"], reply["text"])
        value = decode(reply["value"])
        return _rows(list(event.columns), value, event.direct.depth) if event.columns else value
    except ValueError, TypeError, LookupError, AttributeError, RecursionError:
        # The event was sent, so this must not read as a failure that changed nothing.
        raise LostInFlight("unavailable", f"The answer from {event.app.name} could not be read.") from None


def _rows(names: list[str], columns: Sequence[Any], depth: int) -> Any:
    if not depth:
        return dict(zip(names, columns, strict=True))
    return [_rows(names, inner, depth - 1) for inner in zip(*columns, strict=True)]
