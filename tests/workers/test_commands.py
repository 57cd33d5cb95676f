import asyncio
import os
import sys

import pytest
import uvloop

from gateway.errors import CallError, LostInFlight
from gateway.workers import commands
from gateway.workers.commands import Brewed, Commands, Flag


@pytest.fixture(params=[asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
def run(request):
    return lambda argv, deadline=20, stdin=b"": request.param(Commands().run(1, argv, deadline, stdin))


def shell(script, *values):
    return ["/bin/sh", Flag("-c"), script, "sh", *values]


def test_values_and_input_arrive_unchanged(run):
    values = ["a b", "$(id); `id` 'x' \"y\" \\", "two\nlines", "é🙂", ""]
    assert run(["/usr/bin/printf", "%s|", *values, 7]).text() == "|".join([*values, "7|"])
    assert run(["/bin/cat"], stdin=b"\0\xff" * 500_000).stdout == b"\0\xff" * 500_000
    assert run(shell("exit 0"), stdin=b"unread" * 500_000).status == 0


def test_a_failure_has_its_status_and_never_reads_as_text(run):
    output = run(shell("echo out; echo private >&2; exit 127"))
    assert (output.status, output.stdout, output.stderr) == (127, b"out\n", b"private\n")
    with pytest.raises(CallError, match=r"^sh failed with status 127\.$") as caught:
        output.text()
    assert caught.value.private == "private"


@pytest.mark.parametrize(
    "value", ["-n", "--", " -n", -1, Flag("-") + "n", "a\0b", "\ud800", "x" * 100_001], ids=range(8)
)
def test_a_value_that_could_be_an_option_or_cannot_be_passed_is_refused(value):
    with pytest.raises(CallError) as caught:
        asyncio.run(Commands().run(1, ["/bin/echo", value], 5))
    assert caught.value.code == "invalid_arguments"


def test_a_dash_is_text_after_the_end_of_options(run):
    assert run(["/usr/bin/basename", Flag("--"), "-n"]).text() == "-n\n"


def test_the_environment_is_fixed(run, monkeypatch):
    monkeypatch.setenv("SAMPLE_SECRET", "1")
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    printed = run(["/usr/bin/env"]).text()
    assert "SAMPLE_SECRET" not in printed
    assert "LC_ALL=en_US.UTF-8" in printed


def test_programs_are_found_by_path_or_in_homebrew_and_never_on_the_search_path(run, tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "_HOMEBREW", (tmp_path / "absent", tmp_path))
    with pytest.raises(ValueError, match="absolute"):
        run(["echo"])
    for program, hint in [(tmp_path / "echo", "macOS"), (Brewed("echo"), "brew install echo")]:
        with pytest.raises(CallError, match="echo is not installed") as caught:
            run([program])
        assert caught.value.code == "unavailable"
        assert hint in caught.value.hint
    (tmp_path / "echo").symlink_to("/bin/echo")
    assert run([Brewed("echo"), "found"]).text() == "found\n"


def test_the_deadline_ends_the_program_and_its_children(run, tmp_path):
    os.mkfifo(fifo := tmp_path / "held")
    with os.fdopen(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK), "rb") as held:
        with pytest.raises(LostInFlight) as caught:
            run(shell('(echo started; exec sleep 600) > "$1" & wait', fifo), deadline=0.5)
        os.set_blocking(held.fileno(), True)
        assert held.read() == b"started\n"  # the pipe ends only once the child is gone
    assert caught.value.cause == "timeout"


@pytest.mark.parametrize(("argv", "message"), [(["/usr/bin/yes"], "16 MB"), (shell("kill -9 $$"), "crashed")])
def test_endless_output_and_a_crash_are_lost_in_flight(run, argv, message):
    with pytest.raises(LostInFlight, match=message):
        run(argv)


def test_one_agents_slow_commands_leave_room_for_another():
    async def scenario():
        worker = Commands()
        slow = [asyncio.create_task(worker.run(1, ["/bin/sleep", 600], 600)) for _ in range(70)]
        await asyncio.wait(slow, return_when=asyncio.FIRST_COMPLETED)
        assert (await worker.run(2, [sys.executable, Flag("-V")], 20)).text().startswith("Python")
        assert slow[-1].exception().code == "unavailable"
        for task in slow:
            task.cancel()
        await asyncio.wait(slow)
        assert (await worker.run(1, ["/bin/echo", "again"], 20)).text() == "again\n"

    uvloop.run(scenario())
