"""The child's loop: one JSON line in, one out. The same code serves a real app and a simulated one."""

import os
import signal
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, Protocol

import orjson

from gateway.workers.applescript.events import IS_RUNNING, App, Event
from gateway.workers.applescript.failures import KEPT_CHANGING, NOT_RUNNING, Refusal, Unsupported
from gateway.workers.applescript.wire import decode, encode

SENDING = b"sending\n"
"""Written before anything leaves for an app. If a child ends without it, nothing was sent."""


class Backend(Protocol):
    def running(self, app: App) -> bool: ...

    def launch(self, app: App) -> None: ...

    def prepare(self, event: Event, seconds: float) -> Callable[[], Any]:
        """Builds an event, and returns the function that sends it once."""


Scripts = Callable[[str], dict[str, Any]]


def serve(backend: Callable[[], Backend], scripts: Scripts) -> None:
    """Answers requests until standard input closes. `backend` is called for each event, but not for scripts."""
    requests: SimpleQueue[bytes] = SimpleQueue()
    busy = threading.Event()
    threading.Thread(target=_listen, args=(requests, busy), daemon=True).start()
    # Replies get a descriptor of their own, so that nothing a library prints can pass for one.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def write(line: bytes) -> None:
        replies.write(line)
        replies.flush()

    while True:
        request = orjson.loads(requests.get())
        reply: dict[str, Any]
        try:
            if "script" in request:
                write(SENDING)
                value = scripts(request["script"])
            else:
                value = _answer(backend(), decode(request["event"]), request["seconds"], lambda: write(SENDING))
            reply = {"value": encode(value)}
        except Refusal as error:
            reply = {"number": error.number, "text": error.text}
        except Unsupported as error:
            reply = {"unsupported": str(error)}
        busy.clear()
        write(orjson.dumps(reply, option=orjson.OPT_APPEND_NEWLINE))


def _listen(requests: SimpleQueue[bytes], busy: threading.Event) -> None:
    """Runs beside the work, so that a child stuck in an app or a script still ends with the gateway."""
    for line in os.fdopen(0, "rb"):
        busy.set()
        requests.put(line)
    if busy.is_set() and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def _answer(backend: Backend, event: Event, seconds: float, announce: Callable[[], None]) -> Any:
    running = backend.running(event.app)
    if event.command == IS_RUNNING:
        return running
    if not running:
        if not event.launch:
            raise Refusal(NOT_RUNNING)
        backend.launch(event.app)
    sends = [backend.prepare(each, seconds) for each in [ref.get() for ref in event.columns.values()] or [event]]
    announce()
    if not event.columns:
        return sends[0]()
    for _ in range(3):
        columns = [send() for send in sends]
        depth = event.direct.depth
        if not depth or len(sends) == 1 or (sends[0]() == columns[0] and _aligned(columns, depth)):
            return columns
    raise Refusal(KEPT_CHANGING)


def _aligned(columns: Any, depth: int) -> bool:
    if not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return False
    return depth == 1 or all(_aligned(inner, depth - 1) for inner in zip(*columns, strict=True))
