"""One agent far past its limit and a flood of strangers, with only the 256 descriptors that macOS starts with."""

import asyncio
import time
from collections import Counter, deque
from contextlib import AsyncExitStack, closing
from sqlite3 import connect

import orjson

from tests.faults.rig import GONE, Subject, code_of, connected, meanwhile
from tests.support.oauth import CALLBACK
from tests.support.owner import signed_in
from tests.support.wire import raw_request

FORM = "application/x-www-form-urlencoded"


def _post(path, body, kind=FORM, missing=0):
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind}\r\nContent-Length: {len(body) + missing}"
    return f"{head}\r\n\r\n".encode() + body


REGISTRATION = {"redirect_uris": [CALLBACK], "client_name": "a" * 60_000, "token_endpoint_auth_method": "none"}
STRANGE = [
    raw_request("mgw_guess", "tools/list"),
    raw_request("", path="/sign-in?link=guess", headers={"Sec-Fetch-Mode": "navigate"}),
    raw_request("", path="/", headers={"Connection": "upgrade", "Upgrade": "websocket"}),
    b"\x16\x03\x01 nonsense\r\n\r\n",
    _post("/oauth/register", orjson.dumps(REGISTRATION), "application/json"),
    _post("/oauth/token", b"grant_type=refresh_token&refresh_token=guess&client_id=guess"),
    _post("/sign-in/challenge", b""),
    _post("/sign-in", b"--a\r\nnonsense", "multipart/form-data; boundary=a"),
]
UNFINISHED = [b"", b"", b"GET / HTTP/1.1\r\nX: " + b"a" * 30_000, _post("/sign-in", b"a" * 60_000, missing=1)]


async def flood(trial):
    seconds, counts, waits, parked = trial.size(1.5, 120), Counter(), [], deque()
    minutes = 1 + seconds // 60

    async def greedy():
        async with connected(subject) as wire:
            while True:
                counts[code_of((await wire.call(hog.token, "hs_health"))["result"]["structuredContent"])] += 1

    async def stranger():
        async with connected(subject) as wire:
            await wire.exchange(trial.random.choice(STRANGE))
            counts["strangers' requests"] += 1

    async def park():
        for _ in range(20):
            parked.append(stack := AsyncExitStack())
            (await stack.enter_async_context(connected(subject))).writer.write(trial.random.choice(UNFINISHED))
            counts["idle connections"] += 1
            if len(parked) > 600:
                await parked.popleft().aclose()
        await asyncio.sleep(trial.size(0.04, 0))

    async def served(who, request, expected):
        started = time.monotonic()
        try:
            async with asyncio.timeout(10), connected(subject) as wire:
                status, body = await wire.exchange(request)
        except GONE as error:
            status, body = None, repr(error).encode()
        trial.check("agents and the owner are served", status == 200 and expected in body, (who, status, body))
        waits.append(time.monotonic() - started)

    with Subject(trial, FAULTS_DESCRIPTORS="256", FAULTS_OFFLINE="1") as subject:
        hog, me, owner = subject.agent(calls_per_minute=30), subject.agent(), signed_in(subject)
        cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in owner.cookies.items())}
        disk, memory, end = subject.disk_megabytes(), subject.megabytes(), time.monotonic() + seconds
        # A reader that never finishes keeps every write in the write-ahead log, which is the worst case.
        with closing(connect(subject.home / "gateway.db")) as reader:
            reader.executescript("BEGIN; SELECT count(*) FROM audit;")
            async with meanwhile(*[greedy] * 4, *[stranger] * 4, park):
                while (
                    time.monotonic() < end or min(counts["rate_limited"] / 5, counts["idle connections"]) < 600
                ) and (not trial.failures):
                    await served("agent", raw_request(me.token, "tools/call", {"name": "hs_health"}), b"ready")
                    await served("owner", raw_request("", path="/agents", headers=cookie), me.name.encode())
                    trial.check("the limit holds", counts["ok"] <= 30 * minutes, counts)
                    await asyncio.sleep(trial.size(0.05, 0.5))
            disk, memory = subject.disk_megabytes() - disk, subject.megabytes() - memory
        while parked:
            await parked.pop().aclose()
        trial.check("disk use is bounded", disk < 10 * minutes, disk)
        trial.check("strangers log nothing", not subject.log.read_text(), subject.log.read_text())
        trial.figures |= {
            "seconds": seconds,
            **counts,
            "disk, MB more": round(disk, 1),
            "memory, MB more": round(memory),
        }
        trial.figures |= {"served": len(waits), "median ms": round(sorted(waits)[len(waits) // 2] * 1000)}
        trial.figures["slowest ms"] = round(max(waits) * 1000)
