import json
import re
import sqlite3
from contextlib import closing

import pytest

from gateway.cli import main
from gateway.diagnosis.selftest import dictionaries
from gateway.diagnosis.uses import load_uses
from tests.support import uses
from tests.support.apple import ae
from tests.support.apple.dictionaries import sdef
from tests.support.events import arrange, editing, sent


@pytest.fixture
def selftest(gateway, monkeypatch, capsys):
    def selftest(*options, gateway=gateway):
        monkeypatch.setenv("MAC_GATEWAY_HOME", str(gateway.home))
        status, report = main(["selftest", "--json", *options]), json.loads(capsys.readouterr().out)
        assert status == (report["verdict"] == "failed")
        return {each["name"]: f"{each['state']}: {each['detail']}" for each in report["findings"]}

    return selftest


def test_on_the_demo_it_only_reads_and_does_not_claim_to_have_passed(selftest, gateway, world):
    found = selftest()
    assert {name: each for name, each in found.items() if each.startswith("failed")} == {}
    for name in ("apple_notes.read", "apple_mail.thread", "apple_calendar.get", "hs_audio_volume", "chat.db"):
        assert found[name].startswith("passed"), found[name]
    assert found["Notes"].startswith("unchecked: The apps' installed dictionaries are absent")
    assert found["apple_notes.create"] == "unchecked: It needs --writes."
    assert {event.command for event in sent(world)} <= {"get", "count", "exists", "search", "export"}
    report = (gateway.home / "selftest.md").read_text()
    assert "Selftest incomplete" in report
    assert "simulated Mac" in report
    assert re.findall(rf"Sample|example\.com|{re.escape(str(gateway.app.mac.home))}", report) == []


def test_writes_remove_what_they_make_and_nothing_else(selftest, agent, world):
    me, lists = (
        agent("read"),
        ["apple_notes.list", "apple_reminders.list", "apple_calendar.week", "apple_contacts.list"],
    )
    makers = ["apple_notes.create", "apple_reminders.add", "apple_calendar.create_event", "apple_contacts.create"]
    makers, lists = [*makers, "apple_finder.create_folder"], [*lists, "apple_finder.desktop_files"]
    before = [me.ok(name) for name in lists]
    found = selftest("--writes", "--tool", *makers)
    assert [found[name] for name in makers if not found[name].startswith("passed")] == []
    assert len(sent(world, "make")) >= 4
    assert [me.ok(name) for name in lists] == before


def test_nothing_is_made_in_a_shared_place_and_a_write_that_is_lost_fails(selftest, world):
    arrange(world, "Contacts", ignores_writes=True)
    with editing(world, "Notes") as notes:
        for folder in notes.descendants("folder"):
            folder["shared"] = True
    found = selftest("--writes", "--tool", "apple_notes.create", "apple_contacts.create")
    assert "The default place is shared" in found["apple_notes.create"]
    assert re.match(r"failed: .* Look for “mac-gateway selftest \w+”", found["apple_contacts.create"])


def test_what_the_owner_blocked_is_not_run(selftest, start_gateway):
    gateway = start_gateway(blocked=["apple_notes.list", "apple_notes.delete"])
    found = selftest("--writes", "--tool", "apple_notes.list", "apple_notes.create", gateway=gateway)
    assert all(found[name].startswith("unchecked: blocked") for name in ("apple_notes.list", "apple_notes.create"))


def test_a_column_that_macos_renamed_is_named(selftest, gateway):
    with closing(sqlite3.connect(gateway.app.mac.home / "Library/Messages/chat.db")) as store:
        store.execute("ALTER TABLE message RENAME COLUMN attributedBody TO body")
    found = selftest("--tool", "apple_messages.recent")
    assert found["chat.db"] == "failed: It lacks message.attributedBody."
    assert found["apple_messages.recent"].startswith("failed: unsupported")


def test_the_terms_are_in_the_real_dictionaries_and_a_dropped_one_is_named(monkeypatch):
    backend, apps = ae.real_backend(), load_uses()["apps"]
    monkeypatch.setattr(ae, "mac", ae.Mac())
    ae.mac.sdefs.update({about["bundle_id"]: sdef(app) for app, about in apps.items() if app != "Music"})
    ae.mac.sdefs["com.apple.Notes"] = sdef("Notes").replace(b'name="plaintext"', b'name="words"')
    found = {each.name: each.detail for each in dictionaries(backend.lacking) if each.state != "passed"}
    assert found == {"Notes": "It lacks the property 'plaintext'.", "Music": "It is not installed."}


def test_a_term_or_column_that_is_used_and_not_listed_is_noticed(agent, monkeypatch):
    agent("read").ok("apple_notes.list")
    agent("read").ok("apple_messages.recent")
    dropped = {row for row in uses.listed() if row[3:] in (("class", "note"), ("message", "attributedBody"))}
    kept = uses.listed() - dropped
    monkeypatch.setattr(uses, "listed", lambda: kept)
    assert len(dropped & set(uses.unlisted())) >= 2


@pytest.mark.parametrize(("permitted", "state"), [(True, "ok"), (False, "fault")])
def test_the_service_asks_for_automation_itself(gateway, permitted, state):
    arrange(gateway.world, "Notes", permitted=permitted)
    assert gateway.store.errands.ask("automation", 30, app="Notes", seconds=20)["state"] == state
