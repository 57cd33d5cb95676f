"""What the scenarios share: a gateway of their own, a quick client, measurements and the verdicts."""

import asyncio
import os
import random
import subprocess
import sys
import time
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from tests.support.gateways import ProcessGateway, environment_for
from tests.support.wire import raw_request

LAUNCHER = ("-m", "tests.faults.launcher")
GONE = (OSError, asyncio.IncompleteReadError)


@dataclass
class Trial:
    folder: Path
    seed: int = 1
    short: bool = True
    plant: str = ""
    small_disk: Path | None = None
    figures: dict = field(default_factory=dict)
    failures: dict = field(default_factory=dict)

    def __post_init__(self):
        self.random = random.Random(self.seed)

    def size(self, short, long):
        return short if self.short else long

    def check(self, claim, holds, evidence=""):
        if not holds:
            self.failures.setdefault(claim, str(evidence)[:2000])


class Subject(ProcessGateway):
    """The demo, in a process that `launcher` has confined."""

    def __init__(self, trial, **variables):
        self.log = trial.folder / "log"
        self._variables = {"FAULTS_LOG": str(self.log), "FAULTS_PLANT": trial.plant} | variables
        super().__init__(trial.folder)
        self.port = self._port

    def start(self, *_):
        super().start(LAUNCHER, **self._variables)

    def stop(self):
        self.process.kill()
        super().stop()

    def start_another(self):
        """What a second gateway on the same state says. It asks for the same port, so it never gets to serve."""
        log = self.log.with_name("second.log")
        log.unlink(missing_ok=True)
        variables = environment_for(self.home) | self._variables | {"FAULTS_LOG": str(log)}
        subprocess.run([sys.executable, *LAUNCHER, "demo", "--port", str(self.port)], env=variables, timeout=60)
        return log.read_text()

    def megabytes(self):
        return int(_output("ps", "-o", "rss=", "-p", self.process.pid)) / 1024

    def descriptors(self):
        folder = Path(f"/proc/{self.process.pid}/fd")
        return len(list(folder.iterdir()) if folder.exists() else _output("lsof", "-p", self.process.pid).splitlines())

    def disk_megabytes(self):
        return sum(file.stat().st_size for file in self.home.glob("gateway.db*")) / 2**20

    def workers(self, kind):
        """The process ids of its own children that simulate `events` or `hammerspoon`."""
        rows = (line.split(None, 2) for line in _output("ps", "-Aww", "-o", "pid=,ppid=,args=").splitlines())
        return [int(row[0]) for row in rows if int(row[1]) == self.process.pid and f"simulator.{kind} " in row[2]]

    def unsoundness(self):
        found = [
            row[0] for check in ("integrity", "foreign_key") for row in self.store.db.execute(f"PRAGMA {check}_check")
        ]
        return [each for each in found if each != "ok"]


class Wire:
    """One HTTP connection, cheap enough to make a million calls on, and with no manners of its own."""

    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    async def exchange(self, request):
        """The status and the body."""
        self.writer.write(request)
        head = (await self.reader.readuntil(b"\r\n\r\n")).lower()
        if b"content-length: " in head:
            length = int(head.partition(b"content-length: ")[2].partition(b"\r")[0])
            return int(head[9:12]), await self.reader.readexactly(length)
        body, more = b"", b"chunked" in head
        while more:
            more = int(await self.reader.readline() or b"0", 16)
            body += (await self.reader.readexactly(more + 2))[:-2]
        return int(head[9:12]), body

    async def call(self, token, tool, id=1, meta=None, **arguments):
        """The JSON-RPC answer."""
        params = {"name": tool, "arguments": arguments} | ({"_meta": meta} if meta else {})
        return orjson.loads((await self.exchange(raw_request(token, "tools/call", params, id=id)))[1])


@asynccontextmanager
async def connected(subject):
    reader, writer = await asyncio.open_connection("127.0.0.1", subject.port)
    try:
        yield Wire(reader, writer)
    finally:
        writer.transport.abort()


@asynccontextmanager
async def meanwhile(*jobs):
    """Runs each job over and over, whatever becomes of its connections."""

    async def repeat(job):
        while True:
            with suppress(*GONE):
                await job()
            await asyncio.sleep(0.005)

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(repeat(job)) for job in jobs]
        yield
        for task in tasks:
            task.cancel()


def code_of(answer):
    """`ok`, `pending` or an error's code, from a structured result."""
    return answer.get("error", {}).get("code", answer["status"])


def within(seconds, condition):
    end = time.monotonic() + seconds
    while not (held := condition()) and time.monotonic() < end:
        time.sleep(0.02)
    return held


def _output(*command):
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"}
    ).stdout
