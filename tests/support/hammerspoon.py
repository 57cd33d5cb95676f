"""The Hammerspoon worker on its own, with the simulated Hammerspoon or a scripted peer at the other end."""

import asyncio
import functools
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager

import orjson
import pytest
import uvloop

from gateway.errors import CallError
from gateway.simulator.samples import desktop
from gateway.simulator.world import World
from gateway.workers.hammerspoon import Hammerspoon
from gateway.workers.hammerspoon.spoon import VERSION


def on_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **named):
        uvloop.run(test(*arguments, **named))

    return run


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110 (what is awaited happens in another process)
            await asyncio.sleep(0.01)


def eventually(condition):
    end = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.01)


async def refusal(request):
    with pytest.raises(CallError) as caught:
        await request
    return caught.value


def furnished(folder, init=None):
    world = World(folder / "mac")
    desktop.fill(world)
    if init is not None:
        (world.home / ".hammerspoon" / "init.lua").write_text(init)
    return world


@contextmanager
def simulator(world, socket):
    command = [sys.executable, "-m", "gateway.simulator.hammerspoon", world.home, socket]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


class Rig:
    def __init__(self, worker, world, process):
        self.worker, self.world, self.process = worker, world, process

    def request(self, operation, *, agent=1, deadline=20, **data):
        return self.worker.request(agent, operation, data, deadline)

    async def lua(self, code, **options):
        return (await self.request("hammerspoon.eval", code=code, **{"seconds": 20} | options))["value"]


@asynccontextmanager
async def simulated(folder, init=None):
    world = furnished(folder, init)
    async with Hammerspoon(folder / "hammerspoon.sock") as worker:
        with simulator(world, worker.socket) as process:
            assert await worker.connected(20)
            yield Rig(worker, world, process)


class Peer:
    """Stands where the Spoon would, and says only what the test tells it to."""

    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    def say(self, **frame):
        self.writer.write(orjson.dumps(frame) + b"\n")

    async def next_request(self):
        while not (frame := orjson.loads(await self.reader.readline())):
            self.say()
        return frame


@asynccontextmanager
async def peer(worker, version=VERSION):
    reader, writer = await asyncio.open_unix_connection(str(worker.socket.resolve()))
    try:
        connected = Peer(reader, writer)
        connected.say(hello=version)
        yield connected
    finally:
        writer.close()


@asynccontextmanager
async def scripted(folder):
    async with Hammerspoon(folder / "hammerspoon.sock") as worker, peer(worker) as spoon:
        assert await worker.connected(20)
        yield worker, spoon


def lua_in(gateway, code):
    """The value of some Lua, run in a gateway's Hammerspoon past the policy."""
    return gateway.on_loop(lambda: Rig(gateway.app.mac.hammerspoon, gateway.world, None).lua(code))
