"""Installing, starting and weighing each server."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx2

from gateway.agents import Grant, Tier
from gateway.calls.listing import Listings
from gateway.calls.own_tool import gateway
from gateway.calls.policy import Policy
from gateway.settings import Settings
from gateway.store import Store
from gateway.tools.registry import declared_actions, declared_tools
from gateway.workers.hammerspoon.spoon import VERSION
from tests.support.agents import TestAgent, http_client
from tests.support.gateways import environment_for
from tests.support.needs import ROOT
from tests.support.wire import answer_of, open_session

HERE = Path(__file__).parent
INSTALLED = ROOT / "build" / "peers"
OURS = "mac-gateway"
PEERS = {"supergateway": "4.5.0", "mcp-proxy": "6.11.8", "fastmcp": "4.2.12"}
CALL = {"name": "apple_volume", "arguments": {"action": "get"}}
GRANT = Grant(frozenset({Tier.OBSERVE, Tier.CONTROL}), calls_per_minute=10**9)


def install_peers():
    INSTALLED.mkdir(parents=True, exist_ok=True)
    packages = [f"{name}@{PEERS[name]}" for name in ("supergateway", "mcp-proxy")]
    for command in (
        ["npm", "install", "--silent", "--prefix", ".", *packages],
        ["uv", "venv", "--quiet", "--allow-existing", "--no-project", "python"],
        [
            "uv",
            "pip",
            "install",
            "--quiet",
            "--compile-bytecode",
            "--python",
            "python",
            f"fastmcp=={PEERS['fastmcp']}",
            "uvloop",
            "httptools",
        ],
    ):
        subprocess.run(command, cwd=INSTALLED, check=True)


def prepare(folder):
    """Gives the peers' worker the very tool list that the gateway serves, and the gateway a token."""
    policy = Policy(Settings(home=folder), declared_actions())
    tools = Listings({"gateway": gateway, **declared_tools()}, policy).for_grant(GRANT).tools
    (folder / "tools.json").write_text(json.dumps(tools, separators=(",", ":")))
    with Store(folder / "state") as store:
        (folder / "token").write_text(store.tokens.issue(store.agents.create("load", GRANT).id, shown=False)[1])


def _command(name, port, folder):
    worker, node = (
        [sys.executable, "-I", str(HERE / "worker.py"), "stdio", str(folder / "tools.json")],
        INSTALLED / "node_modules/.bin",
    )
    if name == OURS:
        return [sys.executable, "-m", "gateway", "serve", "--port", port]
    if name == "supergateway":
        options = ["--outputTransport", "streamableHttp", "--stateful", "--logLevel", "none", "--port", port]
        return ["node", "-r", HERE / "loopback.cjs", node / name, "--stdio", f"exec {shlex.join(worker)}", *options]
    if name == "mcp-proxy":
        return [
            "node",
            node / name,
            "--host",
            "127.0.0.1",
            "--port",
            port,
            "--apiKey",
            "key",
            "--no-eventStore",
            "--",
            *worker,
        ]
    return [INSTALLED / "python/bin/python", HERE / "fastmcp_proxy.py", port, *worker]


class Server:
    post = TestAgent.post

    def __init__(self, name, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.name, self.url, self.list_bytes = name, f"http://127.0.0.1:{port}", (folder / "tools.json").stat().st_size
        # supergateway starts a worker for each 2026 request, and manages a handful a second.
        self.eras = ["2025"] if name == "supergateway" else ["2025", "2026"]
        credential = (
            {"Authorization": f"Bearer {(folder / 'token').read_text()}"} if name == OURS else {"X-API-Key": "key"}
        )
        self.headers = {
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            **credential,
        }
        self.http = http_client(self.url, headers=self.headers)
        commands = [_command(name, port, folder)]
        if name == OURS:
            commands.append(
                [sys.executable, "-I", HERE / "worker.py", "spoon", folder / "state/hammerspoon.sock", VERSION]
            )
        environment = environment_for(folder / "state") | {"FASTMCP_CHECK_FOR_UPDATES": "off"}
        quiet = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        started = time.perf_counter()
        self.processes = [
            subprocess.Popen(list(map(str, each)), env=environment, start_new_session=True, **quiet)
            for each in commands
        ]
        try:
            while not self._answers():
                assert time.perf_counter() - started < 60, f"{name} did not start"
                time.sleep(0.01)
        except BaseException:
            self.__exit__()
            raise
        self.start_ms = (time.perf_counter() - started) * 1000

    def _answers(self):
        with suppress(httpx2.TransportError):
            self.session = open_session(self)
            return not self.call().get("isError")
        return False

    def call(self):
        return answer_of(self.post("tools/call", CALL, headers=self.session))["result"]

    def memory(self):
        """The resident size of the server's own process, in MiB. No worker is counted."""
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.processes[0].pid)])) / 1024

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
