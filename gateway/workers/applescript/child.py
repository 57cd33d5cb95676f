"""The gateway's end of one child process."""

import asyncio
import os
import signal
from collections.abc import Sequence
from contextlib import suppress

from gateway.errors import CallError, LostInFlight
from gateway.workers.applescript.failures import unanswered
from gateway.workers.applescript.serving import SENDING

_MAX_REPLY = 256 * 2**20


class Ended(CallError):
    """The child was gone before it sent anything."""

    def __init__(self, app: str) -> None:
        hint = "Try again. If it keeps happening, ask the owner to read the gateway's log."
        super().__init__("unavailable", f"The worker for {app} stopped, and nothing was sent.", hint)


class Child:
    def __init__(self, app: str, process: asyncio.subprocess.Process) -> None:
        assert process.stdin
        assert process.stdout
        self._app = app
        self._process = process
        self._requests = process.stdin
        self._replies = process.stdout

    @classmethod
    async def start(cls, app: str, command: Sequence[str]) -> Child:
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                *command, stdin=pipe, stdout=pipe, limit=_MAX_REPLY, start_new_session=True
            )
        except OSError as error:
            message = f"The worker for {app} could not start: {error.strerror}."
            raise CallError("unavailable", message, "Ask the owner to restart the gateway.") from error
        return cls(app, process)

    async def ask(self, request: bytes, until: float) -> bytes:
        """The reply's line. After any error, the child is dead."""
        sent = False
        try:
            async with asyncio.timeout_at(until):
                if not self._requests.is_closing():
                    self._requests.write(request)
                line = await self._replies.readuntil()
                if sent := line == SENDING:
                    line = await self._replies.readuntil()
                return line
        except TimeoutError:
            self.kill()
            # It may have begun to send in the instant before it was killed.
            if sent or await self._replies.read(1):
                raise unanswered(self._app) from None
            message = f"{self._app} was not ready in time, so nothing was sent."
            raise CallError("timeout", message, "Try again.") from None
        except asyncio.IncompleteReadError, ConnectionError:
            self.kill()
            if sent:
                raise LostInFlight("unavailable", f"The worker for {self._app} stopped before it answered.") from None
            raise Ended(self._app) from None
        except asyncio.LimitOverrunError:
            self.kill()
            raise CallError("failed", f"The answer from {self._app} is over 256 MB.", "Ask for less.") from None
        except asyncio.CancelledError:
            self.kill()
            raise

    def kill(self) -> None:
        """Ends the child and all that it started."""
        if self._process.returncode is None:
            # macOS answers EPERM for a group whose members have all exited.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    async def close(self) -> None:
        """A child exits when its standard input closes."""
        self._requests.close()
        try:
            async with asyncio.timeout(2):
                await self._process.communicate()
        except TimeoutError:
            self.kill()
            await self._process.wait()
