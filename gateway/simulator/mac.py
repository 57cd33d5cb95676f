"""The real workers, each with its outermost edge simulated."""

import asyncio
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from gateway.errors import OwnerError
from gateway.simulator.commands import prefix
from gateway.simulator.samples import fill_all
from gateway.simulator.world import World
from gateway.workers.applescript import AppleScript
from gateway.workers.commands import Commands
from gateway.workers.databases import Databases
from gateway.workers.hammerspoon import Hammerspoon
from gateway.workers.mac import SOCKET, Mac

START_SECONDS = 20


@asynccontextmanager
async def simulated_mac(home: Path, state: Path) -> AsyncIterator[Mac]:
    """`home` is the simulated `~`, and `state` the gateway's state folder."""
    _furnish(home)

    def edge(name: str) -> list[str]:
        return [sys.executable, "-P", "-m", f"gateway.simulator.{name}", str(home)]

    mac = Mac(home, Hammerspoon(state / SOCKET), AppleScript(edge("events")), Commands(prefix(home)), Databases())
    async with mac.running():
        hammerspoon = asyncio.create_task(_keep_running([*edge("hammerspoon"), str(state / SOCKET)]))
        try:
            if not await mac.hammerspoon.connected(START_SECONDS):
                raise OwnerError(f"The simulated Hammerspoon did not connect. {mac.hammerspoon.health().detail}")
            yield mac
        finally:
            hammerspoon.cancel()
            await asyncio.wait([hammerspoon])


async def _keep_running(command: list[str]) -> None:
    """Starts Hammerspoon again after a crash, as its owner would."""
    while True:
        process = await asyncio.create_subprocess_exec(*command, stdin=asyncio.subprocess.PIPE, start_new_session=True)
        try:
            await process.wait()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
        await asyncio.sleep(0.2)


def _furnish(home: Path) -> None:
    """Fills an empty folder with sample data. One that has files gets only the apps' data, and loses nothing."""
    if Path.home().resolve().is_relative_to(home):
        raise OwnerError(f"{home} holds your real home folder. Give the demo a folder of its own.")
    try:
        home.mkdir(parents=True, exist_ok=True)
        if not any(home.iterdir()):
            fill_all(World(home))
        elif not World(home).folder.exists():
            with tempfile.TemporaryDirectory() as scratch:
                fill_all(World(Path(scratch)))
                for name in ("Library", "Applications", ".hammerspoon"):
                    with suppress(FileNotFoundError):
                        shutil.copytree(Path(scratch, name), home / name, copy_function=_copy_new, dirs_exist_ok=True)
    except OSError as error:
        raise OwnerError(f"{home} cannot be the simulated Mac's home: {error}") from None


def _copy_new(source: str, destination: str) -> None:
    if not Path(destination).exists():
        shutil.copy(source, destination)
