"""Against macOS itself. Nothing here sends an event to an app, so no permission is asked for.

Each runs in a child, since other tests replace appscript's native module in this process.
"""

import asyncio
import subprocess
import sys

import pytest

from gateway.errors import CallError
from gateway.install.steps import DEPLOY
from gateway.workers.applescript import AppleScript, application

TEXT = 'é "quoted" \\ ]] -dash 🙂'


def with_worker(work):
    async def main():
        async with AppleScript() as worker:
            return await work(worker)

    return asyncio.run(main())


def python(source, *arguments):
    return subprocess.run([sys.executable, "-c", source, *arguments], capture_output=True, text=True, check=True).stdout


def test_osascript_gives_text_back_unchanged():
    quoted = TEXT.replace("\\", "\\\\").replace('"', '\\"')
    assert with_worker(lambda worker: worker.script(1, f'return "{quoted}"', 60))["output"] == TEXT


@pytest.mark.parametrize(("source", "words"), [('error "no" number 42', "error 42"), ("end end", "error -27")])
def test_a_scripts_error_number_is_read(source, words):
    with pytest.raises(CallError, match=words):
        with_worker(lambda worker: worker.script(1, source, 60))


def test_a_script_is_ended_at_its_deadline():
    with pytest.raises(CallError) as raised:
        with_worker(lambda worker: worker.script(1, "delay 600", 2))
    assert raised.value.code in ("outcome_unknown", "timeout")


def test_appscript_tells_a_closed_app_from_one_that_is_not_installed():
    chess, absent = application("Chess", "com.apple.Chess"), application("Absent", "com.example.absent")
    assert with_worker(lambda worker: worker.send(1, chess.is_running(), 60)) is False
    with pytest.raises(CallError, match="not installed"):
        with_worker(lambda worker: worker.send(1, absent.get("name"), 60))


def test_the_installed_dictionaries_have_every_term():
    found = python(
        "from gateway.diagnosis.selftest import dictionaries\n"
        "from gateway.workers.applescript.backend import RealApps\n"
        "for each in dictionaries(RealApps().lacking): print(each.name, each.state, each.detail)"
    )
    assert "Finder passed" in found
    assert " failed " not in found, found


def test_values_survive_real_descriptors():
    source = """
import sys
from datetime import datetime
from gateway.workers.applescript import App, Kind, Ref
from gateway.workers.applescript.backend import RealApps
finder = App("Finder", "com.apple.finder")
codecs = RealApps()._dictionary(finder)
value = [sys.argv[1], 7, 1.5, True, None, datetime(2027, 1, 2, 3, 4, 5), Kind("folder"), {"name": "a"}]
value.append(Ref(finder).every("disk").named(sys.argv[1]).prop("name"))
print(codecs.from_aem(codecs.unpack(codecs.pack(codecs.to_aem(value)))) == value)
"""
    assert python(source, TEXT) == "True\n"


@pytest.mark.parametrize("file", sorted((DEPLOY / "launchd").iterdir()), ids=lambda file: file.name)
def test_macos_reads_the_launchd_files(file):
    assert subprocess.run(["/usr/bin/plutil", "-lint", file]).returncode == 0
