"""Takes each limit's figure from docs/security.md, and requires that much to pass and one more to be refused."""

import asyncio
import re
import time
from contextlib import AsyncExitStack
from pathlib import Path

from tests.faults.rig import GONE, Subject, code_of, connected
from tests.support.wire import STATUS, open_session, raw_request

SECURITY = Path(__file__).parents[2] / "docs" / "security.md"


def documented(what):
    number, unit = re.search(rf"^\| {what}.*? \| ([\d,]+) ?(.iB)?", SECURITY.read_text(), re.MULTILINE).groups()
    return int(number.replace(",", "")) * {"KiB": 2**10, "MiB": 2**20, None: 1}[unit]


class Probes:
    """Each tries an amount, as a new agent, and says how the last of it was answered."""

    def __init__(self, subject):
        self.subject = subject

    async def status(self, request):
        async with connected(self.subject) as wire:
            wire.writer.write(request)
            return int((await wire.reader.readline())[9:12])

    async def body(self, size):
        token = self.subject.agent().token
        empty = raw_request(token, "ping").partition(b"\r\n\r\n")[2]
        return await self.status(raw_request(token, "ping", padding=size - len(empty)))

    async def form(self, size):
        head = "POST /sign-in HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-www-form-urlencoded\r\n"
        status = await self.status(f"{head}Content-Length: {size}\r\n\r\n".encode() + b"a" * size)
        return 200 if status == 403 else status

    async def head(self, size):
        start = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nX: "
        return await self.status(start + b"a" * (size - len(b"/healthzHost: localhost\r\nX: \r\n")) + b"\r\n\r\n")

    async def nesting(self, depth):
        request = raw_request(self.subject.agent().token, "ping", {"a": "@" * (2 * depth - 5)})
        return await self.status(re.sub(b'"@+"', b"[" * (depth - 2) + b"0" + b"]" * (depth - 2), request))

    async def values(self, count):
        return await self.status(raw_request(self.subject.agent().token, "ping", {"a": [[]] * (count - 6)}))

    async def calls(self, count, name="hs_health", **arguments):
        me = self.subject.agent(calls_per_minute=None)
        return [code_of(me.call(name, **arguments)) for _ in range(count)][-1]

    async def own_calls(self, count):
        return await self.calls(count, "gateway", **STATUS["arguments"])

    async def requests(self, count, per_minute=None):
        me = self.subject.agent(protected_per_minute=per_minute)
        return [
            code_of(me.call("apple_mail.send", to="someone@example.com", subject="Sample", body=str(each)))
            for each in range(count)
        ][-1]

    async def open_requests(self, count):
        return await self.requests(count, per_minute=1000)

    async def batch(self, count):
        return code_of(self.subject.agent().call("gateway.batch", calls=[{"tool": "hs_health"}] * count))

    async def sessions(self, count):
        me = self.subject.agent()
        first, *_ = [open_session(me) for _ in range(count)]
        return me.post("ping", headers=first).status_code

    async def streams(self, count):
        request = raw_request(self.subject.agent().token, path="/sse")
        async with AsyncExitStack() as stack:
            for _ in range(count):
                wire = await stack.enter_async_context(connected(self.subject))
                wire.writer.write(request)
                line = await wire.reader.readline()
            return int(line[9:12])

    async def endless(self, start, piece):
        """How many megabytes were taken before the gateway refused or hung up."""
        async with connected(self.subject) as wire:
            wire.writer.write(start)
            answered, sent = asyncio.create_task(wire.reader.read(1)), 0
            try:
                while not answered.done() and not wire.writer.is_closing() and sent < 2**27:
                    wire.writer.write(piece)
                    await wire.writer.drain()
                    await asyncio.sleep(0)
                    sent += len(piece)
            except GONE:
                pass
            answered.cancel()
            await asyncio.gather(answered, return_exceptions=True)
            return sent / 2**20


async def limits(trial):
    with Subject(trial) as subject:
        probes, memory = Probes(subject), subject.megabytes()
        chunked = "POST {} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\nTransfer-Encoding: chunked\r\n"
        chunked += "Content-Type: application/json\r\n\r\n"
        chunk, token, started = b"ffff\r\n" + b"[" * 0xFFFF + b"\r\n", subject.agent().token, time.monotonic()
        for start, piece in [
            ("GET /", b"a" * 0xFFFF),
            ("GET / HTTP/1.1\r\n", b"a:\r\n" * 0x3FFF),
            (chunked.format("/mcp", token), chunk),
            (chunked.format("/oauth/register", ""), chunk),
        ]:
            taken = await probes.endless(start.encode(), piece)
            trial.check("an endless request is refused early", taken < 64, (start[:20], taken))
        trial.figures["four endless requests"] = f"{time.monotonic() - started:.2f} s"
        trial.figures["memory, MB more"] = grown = round(subject.megabytes() - memory)
        trial.check("an endless request takes little memory", grown < 50, grown)
        for what, probe, refusal in [
            ("Calls, for each agent", probes.calls, "rate_limited"),
            ("Protected requests", probes.requests, "rate_limited"),
            ("Calls of the `gateway` tool", probes.own_calls, "rate_limited"),
            ("Open approvals", probes.open_requests, "rate_limited"),
            ("Calls in a batch", probes.batch, "invalid_arguments"),
            ("Body on `/mcp`", probes.body, 413),
            ("Nesting", probes.nesting, 400),
            ("Values", probes.values, 413),
            ("Body on other routes", probes.form, 413),
            ("URL and headers", probes.head, 431),
            ("Sessions", probes.sessions, 404),
            ("Open streams", probes.streams, 429),
        ]:
            limit = documented(what)
            within, past = await probe(limit), await probe(limit + 1)
            holds = within in (200, "ok", "pending") and past == refusal
            trial.check(f"the limit is as documented: {what}", holds, (limit, within, past))
