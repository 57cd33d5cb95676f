"""Very many calls, beside clients that disconnect, stall and never read."""

import asyncio
import itertools
import time
from collections import Counter
from contextlib import suppress

from tests.faults.rig import GONE, Subject, connected, meanwhile, within
from tests.support.wire import STATUS, modern, raw_request

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "sample", "version": "1"}}
THROUGH_WORKERS = [("hs_list_windows", {}), ("hs_list_apps", {}), ("apple_music", {"action": "now_playing"})]


class Rude:
    def __init__(self, trial, subject, stall):
        self.trial, self.subject, self.stall = trial, subject, stall
        self.token, self.done = subject.agent().token, Counter()
        self.call = raw_request(self.token, "tools/call", {"name": "hs_list_windows"})

    def jobs(self):
        return [self.hang_up, self.abandon, self.stall_midway, self.stall_midway, self.never_read, self.ignore_stream]

    async def hang_up(self):
        body, headers = modern("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
        listen = raw_request(self.token, body["method"], body["params"], headers=headers)
        request = self.trial.random.choice([self.call, self.call * 40, raw_request(self.token, path="/sse"), listen])
        async with connected(self.subject) as wire:
            wire.writer.write(request[: self.trial.random.choice([None, None, 30, -5])])
            await asyncio.sleep(self.trial.random.choice([0, 0.001, 0.01]))
        self.done["hang-ups"] += 1
        await asyncio.sleep(0.01)

    async def abandon(self):
        async with connected(self.subject) as wire:
            await wire.exchange(raw_request(self.token, "initialize", self.trial.random.choice([HELLO, {}])))
        self.done["abandoned sessions"] += 1
        await asyncio.sleep(0.02)

    async def stall_midway(self):
        async with connected(self.subject) as wire:
            wire.writer.write(self.call[: self.trial.random.randrange(1, len(self.call))])
            await self._cut_off("stalls", wire.reader.read())

    async def never_read(self):
        async def ask():
            while not wire.writer.is_closing():
                wire.writer.write(raw_request(self.token, "tools/list", id="a" * 500_000))
                await wire.writer.drain()
                await asyncio.sleep(0.02)

        async with connected(self.subject) as wire:
            wire.writer.transport.pause_reading()
            await self._cut_off("clients that never read", ask())

    async def ignore_stream(self):
        async def ask():
            status = 202
            while status == 202:
                status, _ = await posts.exchange(raw_request(self.token, "ping", id="a" * 500_000, path=path))
                await asyncio.sleep(0.005)

        async with connected(self.subject) as stream, connected(self.subject) as posts:
            stream.writer.write(raw_request(self.token, path="/sse"))
            await stream.reader.readuntil(b"data: ")
            path = (await stream.reader.readline()).strip().decode()
            stream.writer.transport.pause_reading()
            await self._cut_off("unread streams", ask())

    async def _cut_off(self, kind, waiting):
        with suppress(*GONE):
            try:
                await asyncio.wait_for(waiting, 2 * self.stall + 10)
            except TimeoutError:
                self.trial.check("rude clients are cut off", False, kind)
        self.done[kind] += 1
        await asyncio.sleep(0.2)


async def _calls(trial, subject, agents, usual, count):
    numbers = iter(range(count))

    async def work(me):
        async with connected(subject) as wire:
            for number in numbers:
                id, kind = f"{me.name} {number}", number % 100
                tool, arguments = THROUGH_WORKERS[kind % 3] if kind < 10 else ("gateway", STATUS["arguments"])
                # A progress token takes the call through the SDK.
                answer = await wire.call(me.token, tool, id, {"progressToken": 1} if kind > 97 else None, **arguments)
                result = answer["result"]["structuredContent"].get("result", {})
                own = result.get("agent") == me.name if tool == "gateway" else result == usual[tool]
                trial.check("each answer goes to its own caller", own and answer["id"] == id, (id, answer))

    await asyncio.gather(*map(work, agents))


async def calls(trial):
    count, stall = trial.size(3000, 1_000_000), trial.size(0.3, 30)
    with Subject(trial, FAULTS_STALL=str(stall)) as subject:
        agents = [subject.agent(calls_per_minute=10**8) for _ in range(16)]
        usual = {tool: agents[0].ok(tool, **arguments) for tool, arguments in THROUGH_WORKERS}
        rude, descriptors, memory, started = Rude(trial, subject, stall), subject.descriptors(), [], time.monotonic()
        most = descriptors
        async with meanwhile(*rude.jobs()):
            for tenth in itertools.count(1):
                await (_calls(trial, subject, agents, usual, count // 10) if tenth <= 10 else asyncio.sleep(0.1))
                memory.append(round(subject.megabytes()))
                most = max(most, subject.descriptors())
                if tenth >= 10 and len(rude.done) == 5:
                    break
        # The lowest of three, since a rude client's buffers come and go.
        trial.check("memory is flat", min(memory[7:10]) - min(memory[2:5]) < trial.size(40, 15), memory)
        left = within(5, lambda: subject.descriptors() <= descriptors + 4)
        trial.check(
            "descriptors are flat", left and most < descriptors + 60, (descriptors, most, subject.descriptors())
        )
        trial.check("nothing is logged", not subject.log.read_text(), subject.log.read_text())
        trial.figures |= {"calls": count, "a second": round(count / (time.monotonic() - started)), **rude.done}
        trial.figures |= {"MB at each tenth": memory[:10], "descriptors": (descriptors, most, subject.descriptors())}
