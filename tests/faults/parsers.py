"""Fuzzes the parsers that this project wrote. Each may refuse in its own way, and in no other."""

import asyncio
import inspect
import json
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import orjson
from lupa.lua54 import LuaError, LuaRuntime

from gateway import spans
from gateway.errors import CallError, OwnerError
from gateway.settings import Settings
from gateway.tools import dates, desktop, pictures, urls
from gateway.tools.finder import search
from gateway.tools.paths import PathGuard
from gateway.workers.applescript import wire, worker
from gateway.workers.applescript.events import App, Kind, Ref, Term
from gateway.workers.commands import Output
from gateway.workers.hammerspoon.link import Link
from gateway.workers.hammerspoon.spoon import SPOON
from tests.faults.junk import Junk
from tests.support.hammerspoon import simulated

ANSWERS = [{"id": 1, "result": {"a": [1, "é\n"]}}, {"id": 1, "error": {"code": "failed", "message": "a", "hint": "b"}}]
REQUEST = {"id": -1, "op": "hammerspoon.health", "by": 2**40, "data": {"a": [1.5, None, True, "🎉\\"]}}
NOTES = Ref(App("Notes", "com.apple.Notes"), ())
VALUE = [NOTES.every("note"), datetime(2027, 1, 2).astimezone(), {"a": b"a"}, Term("a", "b"), Kind("a"), Path("/a")]
REPLIES = [{"value": wire.encode(VALUE)}, {"value": [[1], ["a"]]}, {"number": -1728, "text": "a"}, {"unsupported": "a"}]


class Parsers:
    """Each method but `frame` tries one input, which it keeps in `given`."""

    def __init__(self, trial):
        self.junk, self.home = Junk(trial.random), trial.folder.resolve() / "home"
        self.settings = Settings(home=self.home / ".mac-gateway")
        self.lua = LuaRuntime(encoding=None, max_memory=2**26).execute((SPOON / "json.lua").read_bytes())
        for name in ("Documents/plain.txt", ".ssh/key", "Library/secret"):
            (self.home / name).parent.mkdir(parents=True)
            (self.home / name).write_text("Sample")
        (self.home / "Documents/link").symlink_to("../.ssh")
        self.given = None

    def frame(self, *good):
        chosen = self.junk.pick(good)
        self.given = self.junk.pick(
            [json.dumps(self.junk.damaged(chosen)).encode(), self.junk.bytes(orjson.dumps(chosen))]
        )
        return self.given

    async def spoon_frames(self):
        link, data = Link(lambda link: None), b'{"hello":"1"}\n' + self.frame(*ANSWERS) + b"\n"
        link.connection_made(SimpleNamespace(write=len, abort=int))
        cut = self.junk.random.randrange(len(data))
        for piece in (data[:cut], data[cut:], b'{"id":1,"result":0}\n'):
            asyncio.get_running_loop().call_soon(link.data_received, piece)
        try:
            await link.exchange(1, b"", 1)
        except CallError as error:
            if "in time" in error.message:
                raise  # A bad frame hid the next one.

    def spoon_json(self):
        try:
            value = self.lua[b"decode"](self.frame(REQUEST))
            text = self.lua[b"encode"](value)
        except LuaError:
            return
        assert b"\n" not in text
        orjson.loads(text)

    def apple_events(self):
        notes = NOTES.every("note")
        with suppress(CallError):
            worker._value(self.junk.pick([notes.get(), notes.read("id", "name")]), self.frame(*REPLIES))

    async def command_output(self):
        async def command(*_, **__):
            return Output("sample", 0, self.given, b"")

        async def files(work):
            return work()

        call = SimpleNamespace(command=command, files=files)
        printed, parse = self.junk.pick(
            [
                (
                    b"  1  0 /sbin/launchd\n 20  1 /a/cloudflared\n",
                    lambda: desktop.cuts_link(call, {"name": "a", "pid": 1}),
                ),
                (
                    b"/a.png\n  format: png\n  pixelWidth: 4\n  pixelHeight: 3\n",
                    lambda: pictures._measure(call, self.home),
                ),
                (b"/a/b.txt\0/a/\xff\0", lambda: search._spotlight(call, [], "a")),
            ]
        )
        self.given = self.junk.bytes(printed)
        with suppress(CallError):
            await parse()

    def paths(self):
        self.given = self.junk.text("~/Documents/plain.txt", "Documents/link/key", "~/Documents/../Library/secret")
        with suppress(CallError):
            found = PathGuard(self.home, self.settings, None).existing(self.given).path
            assert found.resolve().is_relative_to(self.home / "Documents")

    def urls(self):
        self.given = self.junk.text(
            "https://example.com:8443/a?b=c#d", "example.com", "http://[2001:db8::1]/", "é.example"
        )
        try:
            url = urls.checked_url(self.given, self.settings)
        except CallError:
            return
        assert url.isascii()
        assert url.isprintable()
        assert url.startswith(f"{urls.origin(url)}/")

    def dates(self):
        self.given = self.junk.text("2027-03-04T10:00:00+01:00", "Thu 4 March 2027 at 9:30 pm", "tomorrow noon", "30d")
        with suppress(ValueError):
            dates.parse(self.given).start.timestamp()
        with suppress(OwnerError):
            spans.parse_expiry(self.given)


async def parsers(trial):
    each, count = Parsers(trial), trial.size(1000, 50_000)
    asyncio.get_running_loop().set_exception_handler(lambda _, context: trial.check("nothing breaks", False, context))
    for name in ("spoon_frames", "spoon_json", "apple_events", "command_output", "paths", "urls", "dates"):
        slowest = 0
        for _ in range(count):
            started = time.process_time()
            try:
                if inspect.isawaitable(work := getattr(each, name)()):
                    await work
            except Exception as error:
                trial.check(f"{name} breaks on nothing", False, f"{error!r:.300} on {each.given!r}")
            slowest = max(slowest, took := time.process_time() - started)
            trial.check("nothing hangs", took < 2, (name, each.given))
        trial.figures[name] = f"{count} inputs, the slowest in {slowest * 1000:.0f} ms"
    async with simulated(trial.folder) as rig:
        for _ in range(count // 10):
            rig.worker._link._transport.write(each.frame(REQUEST) + b"\n")
            trial.check("the Spoon outlasts a bad frame", await rig.request("hammerspoon.health"), each.given)
        trial.figures["frames sent to the Spoon"] = count // 10
