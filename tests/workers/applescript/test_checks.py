"""The checks that stand in for a Mac catch what a Mac would refuse."""

from datetime import UTC, datetime
from pathlib import Path

import orjson
import pytest

from gateway.simulator.events.backend import journal_path
from gateway.simulator.world import World
from gateway.workers.applescript import Term, application, its
from gateway.workers.applescript.failures import Unsupported
from gateway.workers.applescript.wire import encode
from tests.support import events
from tests.support.apple.check import Mistake, build, check_terms


def apps(*names):
    return [application(name, f"com.example.{name.replace(' ', '')}") for name in names]


NOTES, MAIL, MUSIC, SAFARI, SPOTIFY, PREVIEW = apps("Notes", "Mail", "Music", "Safari", "Spotify", "Preview")
CALENDAR, FINDER, PAGES, REMINDERS = apps("Calendar", "Finder", "Pages", "Reminders")
SYSTEM, CHROME = apps("System Events", "Google Chrome")
NOTE = NOTES.every("note").by_id("x")
DRAFT = MAIL.every("outgoing message").by_id(1)
WHEN = datetime(2027, 1, 2, tzinfo=UTC)
TAB = SAFARI.every("window").at(1).prop("current tab")


@pytest.mark.parametrize(
    "event",
    [
        NOTES.every("note").whose(its.prop("name").test("contains", "a") & ~its.prop("shared").test("=", True)).get(),
        NOTES.every("note").between(1, 5).get("name"),
        DRAFT.set("content", "a <contents> property"),
        DRAFT.prop("content").every("paragraph").at(-1).place("after").make("attachment", {"file name": Path("/a")}),
        MUSIC.set("shuffle mode", Term("albums", of="eShM")),
        MUSIC.every("playlist").named("a").do("play"),
        MUSIC.count("playlist"),
        SAFARI.do("do JavaScript", "1", in_=TAB),
        CHROME.every("window").at(1).every("tab").at(1).do("execute", javascript="1"),
        SPOTIFY.do("play track", "spotify:track:1"),
        SPOTIFY.prop("current track").get("name"),
        PREVIEW.every("document").at(1).do("close", saving=Term("no")),
        CALENDAR.every("calendar").named("a").every("event").place("end").make("event", {"start date": WHEN}),
        REMINDERS.every("list").named("a").make("reminder", {"name": "a", "due date": WHEN}),
        FINDER.do("reveal", Path("/a")),
        PAGES.every("document").at(1).do("export", to=Path("/a.pdf"), as_=Term("PDF")),
        SYSTEM.do("shut down"),
        SYSTEM.prop("appearance preferences").set("dark mode", True),
    ],
    ids=lambda event: f"{event.app.name} {event.command}",
)
def test_a_right_event_passes_and_is_built(event):
    check_terms(event)
    assert len(build(event).data) == 8


@pytest.mark.parametrize(
    ("event", "complaint"),
    [
        (NOTE.do("shred"), "no command"),
        (NOTE.get("title"), "no property"),
        (NOTES.every("account").get("plaintext"), "no property"),
        (NOTE.every("folder").get(), "no folder elements"),
        (NOTES.every("notes").get(), "no class"),
        (NOTE.count("account"), "no account elements"),
        (NOTE.set("plaintext", "a"), "read-only"),
        (NOTE.set("body", 3), "takes text"),
        (NOTES.every("note").by_id(3).get(), "takes text"),
        (NOTES.every("note").at(0).get(), "not 0"),
        (NOTE.at(1).get(), "must follow"),
        (NOTE.make("note"), "no note elements"),
        (NOTES.make("note", {"shared": True}), "read-only"),
        (NOTES.every("window").at(1).delete(), "read-only"),
        (NOTE.move(NOTE), "no note elements"),
        (NOTE.do("move"), "needs 'to'"),
        (NOTE.do("show", apart=True), "no parameter"),
        (NOTE.do("show", separately="yes"), "takes boolean"),
        (NOTES.every("note").whose(its.prop("creation date").test(">", "Monday")).get(), "takes date"),
        (MAIL.every("account").at(1).do("send"), "takes outgoing message"),
        (DRAFT.do("close", saving=Term("never")), "takes save options"),
        (MUSIC.prop("current track").get("loved"), "no property"),
        (MUSIC.every("playlist").at(1).do("search", for_="a", only=Term("albums")), "write Term"),
        (SPOTIFY.set("player state", Term("playing")), "read-only"),
        (PREVIEW.every("document").at(1).set("name", 3), "takes text"),
    ],
)
def test_a_planted_mistake_is_caught_by_the_dictionary(event, complaint):
    with pytest.raises(Mistake, match=complaint):
        check_terms(event)


def test_a_planted_mistake_is_caught_by_building():
    with pytest.raises(Unsupported, match="no property 'title'"):
        build(NOTE.get("title"))
    with pytest.raises(AttributeError):
        build(NOTE.at(1).get())


def test_a_test_that_sent_a_wrong_event_fails_though_a_like_event_passed(tmp_path):
    world = World(tmp_path)

    def run_test_that_sends(event):
        hook = events.pytest_runtest_call(type("Item", (), {"funcargs": {"world": world}}))
        next(hook)
        journal_path(world).write_bytes(orjson.dumps(encode(event)) + b"\n")
        return next(hook, "passed")

    assert run_test_that_sends(NOTE.set("body", "a")) == "passed"
    for wrong in (NOTE.set("plaintext", "a"), NOTE.set("body", 1), NOTE.set("body", 1)):
        with pytest.raises(Mistake):
            run_test_that_sends(wrong)
