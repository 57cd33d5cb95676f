"""The shipped backend, on the real appscript, with a stand-in for its compiled module."""

import asyncio
import struct
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gateway.workers.applescript import AppleScript, Kind, Term, application, its
from gateway.workers.applescript.failures import Refusal
from gateway.workers.applescript.wire import decode, encode
from tests.support import needs
from tests.support.apple import ae
from tests.support.apple.dictionaries import sdef

NOTES = application("Notes", "com.apple.Notes")
NOTE = NOTES.every("note").by_id("p1")
OLD, NEW = "com.apple.iWork.Pages", "com.apple.Pages"


@pytest.fixture
def backend(monkeypatch):
    monkeypatch.setattr(ae, "mac", ae.Mac())
    ae.mac.sdefs["com.apple.Notes"], ae.mac.pids["com.apple.Notes"] = sdef("Notes"), 1
    return ae.real_backend()


def send(backend, event):
    return backend.prepare(decode(encode(event)), 2)()


def answer(**parts):
    keys = {"result": b"----", "number": b"errn", "text": b"errs"}
    ae.mac.reply = lambda event: ae.AEDesc(b"aevt", items={keys[name]: part for name, part in parts.items()})


def echo(backend, value):
    ae.mac.reply = lambda event: ae.AEDesc(b"aevt", items={b"----": event.items[b"data"]})
    return send(backend, NOTE.set("body", value))


def text(string):
    return ae.newdesc(b"utxt", string.encode("utf-16-le", "surrogatepass"))


def test_an_event_carries_the_dictionarys_codes(backend):
    send(backend, NOTES.every("folder").whose(its.prop("name").test("=", "a")).at(1).make("note", {"body": "b"}))
    (event,) = ae.mac.sent
    test = event.items[b"insh"].items[b"from"].items[b"seld"]
    assert (event.data, event.items[b"kocl"].data[::-1]) == (b"corecrel", b"note")
    assert event.items[b"prdt"].items[b"body"].data == text("b").data
    assert (test.type, test.items[b"obj1"].items[b"seld"].data[::-1]) == (b"cmpd", b"pnam")


@pytest.mark.parametrize(
    "value",
    [
        [None, True, False, -3, 2**40, 1.5, b"\0\xff", []],
        datetime.fromisoformat("2027-03-14T02:30:00"),
        Path("/Users/sample/a b/é#?.txt"),
        [Term("no"), Kind("note"), Kind("«abcd»")],
        {"name": "a", "password protected": False, "container": NOTES.every("folder").by_id("f")},
        NOTES.every("account").named("a").every("folder").at(-1).every("note").prop("modification date"),
    ],
)
def test_each_kind_of_value_comes_back_as_it_went(backend, value):
    assert echo(backend, value) == value


def test_any_text_comes_back_as_it_went(backend):
    @settings(derandomize=True, max_examples=100, deadline=None)
    @given(st.text())
    @example("\ufeffmark")
    @example("\ufffeswapped")
    def check(value):
        assert echo(backend, value) == value

    check()


def test_a_time_with_an_offset_is_sent_as_local_time(backend):
    moment = datetime(2027, 7, 1, 12, tzinfo=UTC)
    assert echo(backend, moment).astimezone() == moment


def test_half_an_emoji_does_not_fail_the_answer(backend):
    answer(result=text("cut \ud83d"))
    assert send(backend, NOTE.get("name")) == "cut \ufffd"


def test_a_pages_own_record_cannot_pass_for_a_file(backend):
    answer(result=ae.AEDesc(b"reco", items={b"usrf": ae.AEDesc(b"list", items=[text("file"), text("/etc")])}))
    assert decode(encode(send(backend, NOTE.get()))) == {"file": "/etc"}


def test_an_apps_error_keeps_its_number_and_text(backend):
    answer(number=ae.newdesc(b"long", struct.pack("i", -1728)), text=text("Nicht gefunden"))
    with pytest.raises(Refusal) as caught:
        send(backend, NOTE.get())
    assert (caught.value.number, caught.value.text) == (-1728, "Nicht gefunden")


@pytest.mark.parametrize("number", [-600, -609, -1712, -1743])
def test_an_event_is_never_resent(backend, number):
    def fail(event):
        raise ae.MacOSError(number)

    ae.mac.reply = fail
    with pytest.raises(Refusal) as caught:
        send(backend, NOTE.delete())
    assert (caught.value.number, len(ae.mac.sent), ae.mac.launches) == (number, 1, 0)


def test_an_app_that_quit_is_reached_at_its_new_address(backend, monkeypatch):
    monkeypatch.setattr("aem.aemconnect.sleep", lambda seconds: None)
    send(backend, NOTE.get())
    ae.mac.pids.clear()
    assert not backend.running(NOTES.app)
    with pytest.raises(Refusal):
        send(backend, NOTE.get())
    assert ae.mac.launches == 0
    backend.launch(NOTES.app)
    send(backend, NOTE.get())
    assert [event.address.data for event in ae.mac.sent] == [b"1", b"101"]


def test_an_app_that_is_not_installed_is_named_as_such(backend):
    with pytest.raises(Refusal) as caught:
        backend.running(application("Spotify", "com.spotify.client").app)
    assert caught.value.number == -10814


def test_the_shipped_child_launches_an_app_and_answers(backend):
    child = f"""
import runpy, sys, time
sys.path.insert(0, {str(needs.ROOT)!r})
time.sleep = lambda seconds: None
from tests.support.apple import ae, dictionaries
ae.real_backend()
ae.mac.sdefs["com.apple.Notes"] = dictionaries.sdef("Notes")
ae.mac.reply = lambda event: ae.AEDesc(b"aevt", items={{b"----": event.items[b"----"]}})
runpy.run_module("gateway.workers.applescript", run_name="__main__")
"""

    async def ask():
        async with AppleScript([sys.executable, "-c", child]) as worker:
            return [await worker.send(1, event, 30) for event in (NOTES.is_running(), NOTE.get(), NOTES.is_running())]

    assert asyncio.run(ask()) == [False, NOTE, True]


def test_a_date_before_the_year_one_is_no_date(backend):
    distant_past = -63_114_076_800 + 3_061_152_000
    answer(result=ae.newdesc(b"ldt ", struct.pack("q", distant_past)))
    assert send(backend, NOTE.get("creation date")) is None


@pytest.mark.parametrize(
    ("installed", "running", "chosen"),
    [([OLD], None, OLD), ([NEW], None, NEW), ([OLD, NEW], None, NEW), ([OLD, NEW], OLD, OLD)],
)
def test_iwork_is_found_under_either_bundle_id_and_a_running_version_is_kept(backend, installed, running, chosen):
    ae.mac.sdefs, ae.mac.pids = dict.fromkeys(installed, b""), {running: 1} if running else {}
    pages = application("Pages", OLD).app
    backend.launch(pages)
    assert (list(ae.mac.pids), backend.running(pages)) == ([chosen], True)
