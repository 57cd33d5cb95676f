"""Runs system commands from an argument vector, with no shell."""

import asyncio
import os
import re
import signal
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from gateway.errors import CallError, LostInFlight
from gateway.workers.shares import Shares

MAX_OUTPUT = 16 << 20
MAX_ARGUMENTS = 100_000

_FIXED = {"PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "LANG": "en_US.UTF-8", "LC_ALL": "en_US.UTF-8"}
_INHERITED = ("HOME", "USER", "TMPDIR", "TZ")
_HOMEBREW = ("/opt/homebrew/bin", "/usr/local/bin")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
# A prefix reports its own failure and a missing program as env(1) does.
_PREFIX_FAILED, _PREFIX_FOUND_NOTHING = 125, 127


class Flag(str):
    """An option that the gateway itself wrote, such as `Flag("-g")`. Never make one from an agent's text.

    No other argument may start with a dash, except after `Flag("--")`, which is for programs known to honour it.
    """


class Brewed(str):
    """In place of a program's path: the name of one that the owner may have installed with Homebrew."""


Argv = Sequence[str | int | Path]


@dataclass(frozen=True, slots=True)
class Output:
    program: str
    status: int
    stdout: bytes
    stderr: bytes

    def check(self) -> None:
        """Raises unless the program succeeded."""
        if self.status:
            said = (self.stderr or self.stdout)[:500].decode(errors="replace").strip()
            message = f"{self.program} failed with status {self.status}."
            raise CallError("failed", message, "Check the arguments, or ask the owner.", private=said)

    def text(self) -> str:
        """What the program printed, if it succeeded: a failure never reads as empty output."""
        self.check()
        return self.stdout.decode(errors="replace")


class Commands:
    def __init__(self, prefix: Sequence[str] = ()) -> None:
        self._prefix = tuple(prefix)
        self._shares = Shares("the command runner", slots=16, each=4)
        self._environment = _FIXED | {name: os.environ[name] for name in _INHERITED if name in os.environ}

    async def run(self, agent: int, argv: Argv, deadline: float, stdin: bytes = b"") -> Output:
        """Waits up to `deadline` seconds for a turn, then gives the program as long again."""
        program, arguments = argv[0], _arguments(argv[1:])
        brewed = isinstance(program, Brewed)
        paths = [Path(folder, str(program)) for folder in _HOMEBREW] if brewed else [Path(str(program))]
        if not paths[0].is_absolute():
            raise ValueError(f"{program} should be an absolute path, or Brewed")
        await self._shares.take(agent, deadline)
        try:
            for path in paths:
                with suppress(FileNotFoundError):
                    return await self._run(path, arguments, deadline, stdin)
        finally:
            self._shares.release(agent)
        hint = f"The owner can install it: brew install {program}" if brewed else "This macOS version may lack it."
        raise CallError("unavailable", f"{paths[0].name} is not installed on this Mac.", hint)

    async def _run(self, path: Path, arguments: list[str], deadline: float, stdin: bytes) -> Output:
        try:
            transport, child = await asyncio.get_running_loop().subprocess_exec(
                _Child, *self._prefix, str(path), *arguments, env=self._environment, cwd="/", start_new_session=True
            )
        except FileNotFoundError:
            raise
        except OSError as error:
            message = f"{path.name} could not be started: {error.strerror}."
            raise CallError("unavailable", message, "Try again, or ask the owner.") from None
        try:
            pipe = cast(asyncio.WriteTransport, transport.get_pipe_transport(0))
            if not pipe.is_closing():
                pipe.write(stdin)
                pipe.close()
            async with asyncio.timeout(deadline):
                await child.over.wait()
        except TimeoutError:
            raise LostInFlight("timeout", f"{path.name} was stopped after {deadline:g} seconds.") from None
        finally:
            if child.overflowed or not child.over.is_set():
                # macOS answers EPERM for a group that holds only zombies.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(transport.get_pid(), signal.SIGKILL)
            transport.close()
        if child.overflowed:
            raise LostInFlight("unavailable", f"{path.name} was stopped after printing {MAX_OUTPUT >> 20} MB.")
        status = transport.get_returncode()
        if status is None or status < 0:
            raise LostInFlight("unavailable", f"{path.name} crashed or was killed.")
        if self._prefix and status == _PREFIX_FOUND_NOTHING:
            raise FileNotFoundError(path)
        if self._prefix and status == _PREFIX_FAILED:
            # Not a CallError, which an action might take for the program's own answer.
            raise RuntimeError(child.printed[2].decode(errors="replace"))
        return Output(path.name, status, bytes(child.printed[1]), bytes(child.printed[2]))


class _Child(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.printed = {1: bytearray(), 2: bytearray()}
        self.overflowed = False
        self.over = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        if len(self.printed[fd]) + len(data) > MAX_OUTPUT:
            self.overflowed = True
            self.over.set()
        else:
            self.printed[fd] += cast(bytes, data)

    def connection_lost(self, exc: Exception | None) -> None:
        self.over.set()


def _arguments(values: Argv) -> list[str]:
    texts = [str(value) for value in values]
    if any(map(_NOT_TEXT.search, texts)):
        raise CallError("invalid_arguments", "A value holds a NUL or half of a Unicode character.", "Remove it.")
    if sum(len(text.encode()) for text in texts) > MAX_ARGUMENTS:
        raise CallError("invalid_arguments", f"The values exceed {MAX_ARGUMENTS:,} bytes.", "Shorten them.")
    for value, text in zip(values, texts, strict=True):
        if isinstance(value, Flag):
            if value == "--":
                break
        elif text.lstrip().startswith("-"):
            message = "A value starts with a dash, so the command would take it for an option."
            raise CallError("invalid_arguments", message, "Leave out the leading dash.")
    return texts
