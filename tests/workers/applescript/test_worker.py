import asyncio
import os
import signal
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gateway.errors import CallError, LostInFlight
from gateway.simulator import events
from gateway.simulator.samples import mail, notes
from gateway.simulator.world import World
from gateway.workers.applescript import AppleScript, NotRunning, application, its
from tests.support.events import arrange, objects, sent

pytestmark = pytest.mark.anyio

NOTES = application("Notes", "com.apple.Notes")
MAIL = application("Mail", "com.apple.mail")
COUNT = NOTES.count("note")
FIRST = NOTES.every("note").at(1)

# Runs the serving loop on a backend whose answers the test scripts: an error number, or a value.
SCRIPTED = """
import os, sys, time
from gateway.workers.applescript.failures import Refusal
from gateway.workers.applescript.serving import serve
from gateway.workers.applescript import osascript
answers = iter(eval(sys.argv[1]))
class Backend:
    def running(self, app): return app.name != "Slow"
    def launch(self, app): time.sleep(60)
    def prepare(self, event, seconds): return self.send
    def send(self):
        answer = next(answers)
        if answer == "crash": os._exit(1)
        if isinstance(answer, int): raise Refusal(answer, "Private words")
        return os.getpid() if answer == "pid" else answer
serve(Backend, lambda source: osascript.run(source, sys.argv[2]))
"""


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    notes.fill(world)
    mail.fill(world)
    return world


@pytest.fixture
async def worker(world):
    async with AppleScript(events.command(world.home)) as worker:
        yield worker


@pytest.fixture
def osascript(tmp_path):
    """Stands in for osascript, and runs its standard input as Python."""
    path = tmp_path / "osascript"
    path.write_text(f"#!{sys.executable} -S\nimport sys\nexec(sys.stdin.read())")
    path.chmod(0o700)
    return str(path)


def scripted(*answers, program="", **options):
    return AppleScript([sys.executable, "-c", SCRIPTED, repr(answers), program], **options)


async def error_of(request):
    with pytest.raises(CallError) as caught:
        await request
    return caught.value


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


def gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state[:1] in ("", "Z")


async def test_specifiers_pick_what_they_name(worker):
    every, name = NOTES.every("note"), its.prop("name")
    for ref, names in [
        (every.at(-1), "Soup recipe"),
        (every.named("GROCERIES"), "Groceries"),
        (every.between(2, 3), ["Packing list", "Receipt"]),
        (every.whose(name.test("begins with", "s") | name.test("ends with", "ideas")).at(1), "Holiday ideas"),
        (every.whose(name.test("contains", "ri") & ~name.test("=", "Receipt")), ["Groceries"]),
    ]:
        assert await worker.send(1, ref.get("name"), 20) == names


async def test_read_gives_rows_nested_as_the_specifier_is(worker, world):
    rows = await worker.send(1, NOTES.every("account").every("note").read("name", "shared"), 20)
    assert [len(each) for each in rows] == [8, 1]
    assert rows[1][0] == {"id": rows[1][0]["id"], "name": "Soup recipe", "shared": False}
    assert len(sent(world)) == 4


async def test_columns_that_shifted_between_events_are_read_again():
    shifted, steady = (["a", "b"], ["B", "A"], ["b", "a"]), (["b", "a"], ["B", "A"], ["b", "a"])
    async with scripted(*shifted, *steady, *shifted * 3) as worker:
        event = NOTES.every("note").read("name")
        assert await worker.send(1, event, 20) == [{"id": "b", "name": "B"}, {"id": "a", "name": "A"}]
        assert (await error_of(worker.send(1, event, 20))).code == "conflict"


def test_any_text_crosses_unchanged(world):
    with asyncio.Runner() as runner:
        worker = AppleScript(events.command(world.home))

        @settings(derandomize=True, max_examples=50, deadline=None)
        @given(st.text())
        @example('-e "\\\n]] \0 😀 \ufeff\u2028')
        @example("sending")
        def check(text):
            runner.run(worker.send(1, FIRST.set("name", text), 20))
            assert runner.run(worker.send(1, FIRST.get("name"), 20)) == text

        try:
            check()
        finally:
            runner.run(worker.__aexit__())


async def test_a_hung_app_holds_up_no_other_and_is_killed_without_a_resend(worker, world):
    await asyncio.gather(worker.send(1, COUNT, 20), worker.send(1, MAIL.count("account"), 20))
    arrange(world, "Notes", hangs=["delete"])
    stuck = asyncio.create_task(error_of(worker.send(1, FIRST.delete(), 1)))
    behind = asyncio.create_task(error_of(worker.send(2, FIRST.set("name", "a"), 0.05)))
    assert await worker.send(1, MAIL.count("account"), 20) == 3
    assert not stuck.done()
    assert (await behind).code == "timeout"
    assert isinstance(await stuck, LostInFlight)
    assert await worker.send(1, COUNT, 20) == 9
    assert (len(sent(world, "delete")), sent(world, "set")) == (1, [])


async def test_a_cancelled_request_does_not_answer_the_next(worker, world):
    arrange(world, "Notes", hangs=["get"])
    stuck = asyncio.create_task(worker.send(1, FIRST.get("name"), 20))
    await until(lambda: sent(world))
    stuck.cancel()
    assert await worker.send(1, COUNT, 20) == 9


async def test_a_backlog_is_bounded_and_delays_only_its_agent(worker, world):
    flood = [worker.send(1, COUNT, 20) for _ in range(70)]
    *answers, other = await asyncio.gather(*flood, worker.send(2, FIRST.get("name"), 20), return_exceptions=True)
    assert (answers[:65], {error.code for error in answers[65:]}, other) == ([9] * 65, {"unavailable"}, "Groceries")
    assert [event.command for event in sent(world)].index("get") <= 2


async def test_a_closed_app_is_launched_except_for_a_question(worker, world):
    await worker.send(1, NOTES.do("quit"), 20)
    assert await worker.send(1, NOTES.is_running(), 20) is False
    assert isinstance(await error_of(worker.send(1, COUNT.without_launching(), 20)), NotRunning)
    assert await worker.send(1, COUNT, 20) == 9
    assert await worker.send(1, NOTES.is_running(), 20) is True


async def test_an_ignored_write_leaves_no_trace(worker, world):
    arrange(world, "Notes", ignores_writes=True)
    await worker.send(1, FIRST.set("name", "Changed"), 20)
    assert await worker.send(1, FIRST.get("name"), 20) == "Groceries"
    assert next(objects(world, "Notes").descendants("note"))["name"] == "Groceries"


async def test_what_is_not_modelled_fails_loudly(worker):
    for event in (FIRST.do("show"), NOTES.get("selection"), NOTES.count("window"), NOTES.make("account")):
        assert "does not model" in (await error_of(worker.send(1, event, 20))).message


async def test_errors_are_classified_by_number_and_keep_the_apps_words_private():
    codes = {-1743: "permission_needed", -1728: "not_found", -10000: "failed", -600: "unavailable"}
    codes |= {-1712: "outcome_unknown", -609: "outcome_unknown"}
    async with scripted(*codes) as worker:
        errors = [await error_of(worker.send(1, COUNT, 20)) for _ in codes]
    assert [error.code for error in errors] == list(codes.values())
    assert "Automation" in errors[0].hint
    assert errors[2].private == "Private words"
    assert not any("Private" in error.message + error.hint for error in errors)


async def test_a_deadline_before_sending_is_a_plain_timeout():
    async with scripted() as worker:
        assert (await error_of(worker.send(1, application("Slow", "slow").do("run"), 0.3))).code == "timeout"


async def test_a_child_that_dies_is_replaced():
    async with scripted("pid", "crash") as worker:
        first = await worker.send(1, COUNT, 20)
        os.kill(first, signal.SIGKILL)
        assert await worker.send(1, COUNT, 20) != first
        assert (await error_of(worker.send(1, COUNT, 20))).cause == "unavailable"


async def test_an_idle_child_ends():
    async with scripted("pid", idle=0.01) as worker:
        pid = await worker.send(1, COUNT, 20)
        await until(lambda: gone(pid))
        assert await worker.send(1, COUNT, 20) != pid


@pytest.mark.parametrize("command", [["/no/such/program"], [sys.executable, "-S", "-c", ""]])
async def test_a_child_that_cannot_start_sent_nothing(command):
    async with AppleScript(command) as worker:
        assert (await error_of(worker.send(1, COUNT, 20))).code == "unavailable"


@pytest.mark.parametrize(("platform", "fix"), [("linux", "on a Mac"), ("darwin", "pip install appscript")])
async def test_without_macos_or_appscript_it_starts_and_says_how_to_mend_that(monkeypatch, platform, fix):
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setitem(sys.modules, "appscript", None)
    async with AppleScript() as worker:
        assert worker.health().state == "unavailable"
        assert fix in (await error_of(worker.send(1, COUNT, 20))).hint


async def test_a_scripts_output_is_bounded_and_its_error_numbered(osascript):
    async with scripted(program=osascript) as worker:
        short, long, failed = await asyncio.gather(
            worker.script(1, "print('é😀', sys.argv[1:])", 20),
            worker.script(1, "print('x' * 5_000_000); print('y' * 500_000, file=sys.stderr)", 20),
            error_of(worker.script(1, "sys.exit('0:5: execution error: Private (-1728)')", 20)),
        )
    assert short == {"output": "é😀 ['-l', 'AppleScript', '-']", "truncated": False}
    assert long == {"output": "x" * 200_000, "truncated": True}
    assert (failed.code, failed.number, "Private" in failed.private) == ("failed", -1728, True)


@asynccontextmanager
async def spawning(tmp_path):
    """A script that starts a process and hangs. On leaving, that process must have ended."""
    mark = tmp_path / "pid"
    start = "import subprocess, os; p = subprocess.Popen(['sleep', '60'])"
    yield f"{start}; os.symlink(str(p.pid), {str(mark)!r}); p.wait()", mark
    await until(lambda: gone(mark.readlink()))


async def test_a_deadline_kills_all_that_a_script_started(osascript, tmp_path):
    async with spawning(tmp_path) as (source, _), scripted(program=osascript) as worker:
        assert isinstance(await error_of(worker.script(1, source, 2)), LostInFlight)


async def test_a_busy_child_ends_with_the_gateway(osascript, tmp_path):
    main = "import asyncio, sys; from gateway.workers.applescript import AppleScript as A; "
    main += "asyncio.run(A(sys.argv[2:]).script(1, sys.argv[1], 60))"
    async with spawning(tmp_path) as (source, mark):
        child = [sys.executable, "-c", SCRIPTED, "()", osascript]
        gateway = await asyncio.create_subprocess_exec(sys.executable, "-c", main, source, *child)
        await until(mark.is_symlink)
        gateway.kill()
        await gateway.wait()
