import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from gateway import clock
from gateway.simulator.apps.reminders import STORES, account, furnish, identifier, list_, reminder
from gateway.tools import waiting
from gateway.tools.dates import today
from tests.support.events import arrange, editing, sent
from tests.support.privacy import access_denied
from tests.support.zones import time_zone

CHANGES = {
    "complete": {},
    "set_due": {"due_date": "tomorrow"},
    "set_priority": {"priority": 5},
    "add_note": {"note_text": "More"},
    "edit": {"new_text": "Other"},
    "delete": {},
}


def day(offset):
    return str(today() + timedelta(days=offset))


def texts(me, action="list", **arguments):
    return [item["text"] for item in me.ok(f"apple_reminders.{action}", **arguments)["items"]]


def one(me, query, **more):
    (found,) = me.ok("apple_reminders.list", query=query, **more)["items"]
    return found


@pytest.fixture
def me(agent):
    return agent("read", "write", "protected")


def test_lists_come_from_every_account_without_smart_lists(me):
    found = [(each["account"], each["name"], each["shared"]) for each in me.ok("apple_reminders.list_lists")["items"]]
    assert found == [("iCloud", "Reminders", False), ("iCloud", "Groceries", True), ("Example Ltd", "Work", False)]


def test_open_reminders_are_listed_by_due_date_and_filtered(me, world):
    first = me.ok("apple_reminders.list", limit=3)
    assert [each["due"][:16] for each in first["items"]] == [f"{day(-1)}T17:00", day(0), f"{day(1)}T12:00"]
    rest = ["Plan the trip", "Book the train", "Call back", "Milk", "Call back"]
    assert texts(me, cursor=first["next_cursor"]) == rest
    assert texts(me, list_name="work") == ["Send the sample report", "Call back"]
    assert texts(me, query="REFERENCE") == texts(me, "overdue") == ["Pay the sample bill"]
    assert texts(me, due_from="today 12:00", due_by="tomorrow 12:00") == ["Water the plants", "Send the sample report"]
    assert texts(me, due_by="today") == ["Pay the sample bill", "Water the plants"]
    assert texts(me, completed=True) == ["Return the books"]
    assert one(me, "train")["parent"] == identifier(3)
    assert sent(world) == []


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Auckland"])
def test_due_dates_hold_in_any_zone(start_gateway, zone):
    with time_zone(zone):
        gateway, noon = start_gateway(), datetime.fromisoformat("2090-01-02T12:00")
        me = gateway.agent()
        assert texts(me, "overdue") == ["Pay the sample bill"]
        furnish(gateway.world, [account(1, "iCloud", list_(2, "Reminders", reminder(3, "Float", noon, floats=True)))])
        assert one(me, "Float")["due"] == clock.iso(noon)
        assert me.ok("apple_reminders.add", text="Day", due_date="2090-07-01")["due"] == "2090-07-01"
        assert me.ok("apple_reminders.set_due", text="Day", due_date="2090-01-02 noon")["due"] == clock.iso(noon)
        assert me.ok("apple_reminders.set_due", text="Day", due_date="2090-01-03")["due"] == "2090-01-03"


def test_a_new_reminder_shows_at_once_although_the_store_lags(me, world):
    with editing(world, "Reminders") as root:
        root["lag"] = 0.1
    made = me.ok("apple_reminders.add", text='Say "hi"', due_date="tomorrow 9am", note_text="A\nB", priority=9)
    assert one(me, "say") == made
    assert (made["list"], made["due"][:16], made["notes"], made["priority"]) == (
        "Reminders",
        f"{day(1)}T09:00",
        "A\nB",
        9,
    )


def test_a_new_list_takes_reminders_and_its_name_is_not_used_twice(me):
    made = me.ok("apple_reminders.create_list", name="Garden")
    me.ok("apple_reminders.add", text="Dig", list_name=made["id"])
    assert texts(me, list_name="Garden") == ["Dig"]
    assert me.error("apple_reminders.create_list", name="garden")["code"] == "conflict"


def test_a_reminder_is_completed_and_reopened_and_a_repeating_one_moves_on(me):
    me.ok("apple_reminders.complete", text="call back", list_name="Work")
    assert texts(me, completed=True) == ["Call back", "Return the books"]
    assert me.ok("apple_reminders.reopen", text="Call back")["id"] == identifier(10)
    assert texts(me, completed=True) == ["Return the books"]
    assert me.ok("apple_reminders.complete", text="Water the plants")["due"] == day(7)


def test_the_whole_text_of_a_completed_reminder_never_means_part_of_an_open_one(me):
    me.ok("apple_reminders.add", text="Return the books to the shelf")
    assert me.approved("apple_reminders.delete", text="Return the books")["id"] == identifier(5)


def test_notes_are_appended_even_at_the_same_time_and_replaced_only_on_approval(me, agent):
    with ThreadPoolExecutor() as pool:
        writers = {line: agent("write") for line in "ABC"}
        list(
            pool.map(
                lambda line: writers[line].ok("apple_reminders.add_note", id=identifier(1), note_text=line), writers
            )
        )
    first, *added = one(me, "bill")["notes"].split("\n")
    assert (first, sorted(added)) == ("Reference 0000", ["A", "B", "C"])
    request = me.ask("apple_reminders.edit", text="bill", new_text="Pay up", note_text="")
    assert request.preview.facts["Notes"].startswith("Reference 0000")
    request.approve()
    assert "notes" not in one(me, "Pay up")


def test_a_priority_is_set(me):
    me.ok("apple_reminders.set_priority", text="trip", priority=5)
    assert one(me, "trip")["priority"] == 5


def test_deleting_shows_the_subtasks_that_go_too(me):
    request = me.ask("apple_reminders.delete", text="Plan the trip")
    assert request.preview.facts["Subtasks deleted with it"] == "Book the train"
    assert request.approve()["status"] == "ok"
    assert texts(me, list_name="Reminders") == ["Pay the sample bill", "Water the plants", "Call back"]


@pytest.mark.parametrize("action", CHANGES)
def test_unclear_targets_are_refused_and_an_agent_without_read_learns_nothing(agent, world, action):
    blind, name = agent("write", "protected"), f"apple_reminders.{action}"
    for text, code in {
        "Call back": "ambiguous",
        "bill": "not_found",
        " ": "not_found",
        None: "invalid_arguments",
    }.items():
        error = blind.error(name, text=text, **CHANGES[action])
        assert (error["code"], "0000" in str(error)) == (code, False)
    assert blind.error(name, id=identifier(6), **CHANGES[action])["code"] == "not_found"
    assert sent(world) == []
    assert blind.approved(name, text="milk", **CHANGES[action]) == {"id": identifier(8)}


@pytest.mark.parametrize(("action", "more"), [("add", {}), ("reopen", {}), *CHANGES.items()])
def test_a_shared_list_is_protected(agent, action, more):
    error = agent("write").error(f"apple_reminders.{action}", text="Milk", list_name="Groceries", **more)
    assert error["code"] == "not_allowed"


@pytest.mark.parametrize("action", ["add", "set_due"])
def test_tomorrow_does_not_drift_before_approval(me, monkeypatch, action):
    request = me.ask(f"apple_reminders.{action}", text="Milk", list_name="Groceries", due_date="tomorrow")
    tomorrow = today() + timedelta(days=1)
    monkeypatch.setattr("gateway.tools.dates.today", lambda: tomorrow)
    assert request.approve()["result"]["due"] == str(tomorrow)


@pytest.mark.parametrize(("action", "more"), [("add", {}), *CHANGES.items()])
def test_a_change_that_reminders_ignores_is_not_a_success(me, world, monkeypatch, action, more):
    monkeypatch.setattr(waiting, "PATIENCE", 0)
    arrange(world, "Reminders", ignores_writes=True)
    answer = me.ask(f"apple_reminders.{action}", text="Milk", list_name="Groceries", **more).approve()
    assert answer["error"]["code"] == "outcome_unknown"


def test_a_store_that_cannot_be_read_is_never_an_empty_list(me, world):
    with access_denied(world.home / STORES):
        assert "Full Disk Access" in me.error("apple_reminders.overdue")["hint"]
    with closing(sqlite3.connect(world.home / STORES / f"Data-{identifier(202)}.sqlite")) as db:
        db.execute("DROP TABLE ZREMCDBASELIST")
    assert "not laid out" in me.error("apple_reminders.list")["message"]
