"""For `explain`: an action that makes no plan resolves its target itself, so it is followed while it only looks."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from gateway.calls.jobs import Job
from gateway.tools.call import LOOKING_COMMANDS, LOOKING_OPERATIONS, Call
from gateway.workers.applescript import Event, NotRunning


class _WouldAct(BaseException):
    """Not an `Exception`, so that no action can catch it and go on."""


@dataclass(slots=True)
class _Looking(Call):
    changes: bool

    async def hs(self, operation: str, /, *, deadline: float = 10, **data: object) -> Any:
        if operation not in LOOKING_OPERATIONS:
            raise _WouldAct
        return await Call.hs(self, operation, deadline=deadline, **data)

    async def send(self, event: Event, *, deadline: float = 30) -> Any:
        if event.command not in LOOKING_COMMANDS:
            raise _WouldAct
        try:
            return await Call.send(self, event.without_launching(), deadline=deadline)
        except NotRunning:
            if event.launch:
                raise _WouldAct from None
            raise

    async def script(self, source: str, *, deadline: float = 60) -> NoReturn:
        raise _WouldAct

    async def command(self, *argv: str | int | Path, stdin: bytes = b"", deadline: float = 15) -> NoReturn:
        raise _WouldAct

    async def files[T](self, work: Callable[[], T], *, deadline: float = 20) -> T:
        if self.changes:
            raise _WouldAct
        return await self.look(work, deadline=deadline)


async def look_ahead(job: Job) -> None:
    """Raises the refusal that the call would meet before it did anything. What it reads is thrown away."""
    changes = job.action.changes(job.decision.tier)
    await only_looking(job.call, lambda call: job.action.handler(call, **job.arguments), changes=changes)


async def only_looking(like: Call, work: Callable[[Call], Awaitable[object]], *, changes: bool) -> None:
    call = _Looking(like.agent, like.mac, like.settings, changes)
    call.may_capture = lambda: None
    with suppress(_WouldAct):
        await work(call)
