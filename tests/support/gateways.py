"""Gateways for tests: one in a thread of this process, or the real command in a process of its own."""

import asyncio
import itertools
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import Future

import uvloop

from gateway.agents import SCOPES, Grant, parse_scopes
from gateway.server import serving
from gateway.settings import Settings
from gateway.simulator.mac import simulated_mac
from gateway.simulator.world import World
from gateway.store import Store
from tests.support.agents import TestAgent

_numbers = itertools.count(1)


class _Gateway:
    """What a test can do with any running gateway. `store` is a second connection, as a command has."""

    def _attach(self, home, mac_home, url):
        self.home, self.world, self.url = home, World(mac_home), url
        self.store = Store(home)
        self._agents = []

    def agent(self, *tiers, name=None, **grant):
        """A new agent, with every tier if none is named, and with limits too high to meet."""
        grant = {"calls_per_minute": 10**6, "protected_per_minute": 10**6} | grant
        agent = self.store.agents.create(
            name or f"agent-{next(_numbers)}", Grant(parse_scopes(tiers or SCOPES), **grant)
        )
        token_id, token = self.store.tokens.issue(agent.id, shown=False)
        self._agents.append(TestAgent(self, agent, token_id, token))
        return self._agents[-1]

    def command(self, *arguments, check=True):
        return run_command(self.home, *arguments, check=check)

    def close_agents(self):
        while self._agents:
            self._agents.pop().http.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.close_agents()
        self.store.db.close()


class ThreadGateway(_Gateway):
    """`app` is the running `Gateway`. Use `on_loop` to touch anything in it that uses its database or its loop."""

    def __init__(self, folder, **settings):
        home, mac_home = folder / "state", folder / "mac"
        settings = Settings(home=home, **{"port": 0} | settings)
        started = Future()

        async def serve():
            try:
                async with serving(settings, "demo", lambda: simulated_mac(mac_home, home)) as server:
                    started.set_result((server, asyncio.get_running_loop()))
                    await server.until_stopped()
            except BaseException as error:
                if started.done():
                    raise
                started.set_exception(error)

        self._thread = threading.Thread(target=lambda: uvloop.run(serve()), daemon=True)
        self._thread.start()
        self._server, self._loop = started.result(60)
        self.app = self._server.gateway
        self.settings = self.app.settings
        self._attach(home, mac_home, self.settings.local_url)

    def on_loop(self, function):
        async def call():
            result = function()
            return await result if asyncio.iscoroutine(result) else result

        return asyncio.run_coroutine_threadsafe(call(), self._loop).result(60)

    def stop(self):
        self._server.should_exit = True
        self._thread.join(60)
        assert not self._thread.is_alive(), "the gateway did not stop"


class ProcessGateway(_Gateway):
    """`mac-gateway demo`, which can be killed and started again on the same state and port."""

    def __init__(self, folder, launcher=("-m", "gateway"), **variables):
        self._folder, self._port = folder, 0
        self.start(launcher, **variables)
        self._attach(folder / "state", folder / "mac", f"http://localhost:{self._port}")

    def start(self, launcher=("-m", "gateway"), **variables):
        command = [sys.executable, *launcher, "demo", "--port", str(self._port), "--mac-home", self._folder / "mac"]
        environment = environment_for(self._folder / "state") | variables
        self.process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        self.greeting = ""
        for line in self.process.stdout:
            self.greeting += line
            if "mac-gateway open" in line:
                break
        else:
            raise AssertionError(f"the demo ended with status {self.process.wait()}: {self.greeting}")
        self._port = int(re.search(r"console is at http://localhost:(\d+)", self.greeting)[1])

    def kill(self):
        self.process.kill()
        self.stop()

    def stop(self):
        self.process.terminate()
        self.process.wait(60)
        self.process.stdout.close()


def environment_for(home):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("MAC_GATEWAY_")}
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each process would compile every library again.
    return inherited | {"MAC_GATEWAY_HOME": str(home)}


def run_command(home, *arguments, check=True, **variables):
    done = subprocess.run(
        [sys.executable, "-m", "gateway", *map(str, arguments)],
        env=environment_for(home) | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done
