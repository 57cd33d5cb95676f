from datetime import datetime, timedelta

import pytest

from gateway.simulator.apps.calendar import calendar, event, furnish, identifier
from gateway.tools import stored, waiting
from gateway.tools.dates import today
from tests.support.events import arrange, editing, objects, sent
from tests.support.zones import time_zone

at = datetime.fromisoformat


def day(offset):
    return str(today() + timedelta(days=offset))


def times(me, **target):
    found = me.ok("apple_calendar.get", **target)
    return found["start"][:16], found["end"][:16]


def writes(world):
    return [each for each in sent(world) if each.command not in ("get", "exists")]


@pytest.fixture
def me(agent):
    return agent("read", "write", "protected")


@pytest.mark.parametrize(
    ("given", "start", "end"),
    [
        ({}, f"{day(0)}T09:00", f"{day(0)}T10:00"),
        ({"hour": 23, "duration": 1.5}, f"{day(0)}T23:00", f"{day(1)}T00:30"),
        ({"start": "tomorrow", "hour": 14.5}, f"{day(1)}T14:30", f"{day(1)}T15:30"),
        ({"start": "2090-01-02 3pm", "end": "2090-01-03 4pm"}, "2090-01-02T15:00", "2090-01-03T16:00"),
        ({"start": "tomorrow"}, day(1), day(1)),
        ({"start": "2090-01-02", "end": "2090-01-04"}, "2090-01-02", "2090-01-04"),
    ],
)
def test_a_new_event_is_read_back_at_its_time(me, given, start, end):
    made = me.ok("apple_calendar.create_event", title='A "B"', location="Here", notes="One\nTwo", **given)
    found = me.ok("apple_calendar.get", id=made["id"])
    assert times(me, id=made["id"]) == (start, end)
    assert [found[name] for name in ("title", "calendar", "location", "notes")] == [
        'A "B"',
        "Calendar",
        "Here",
        "One\nTwo",
    ]


@pytest.mark.parametrize(
    "given",
    [
        {"title": " "},
        {"start": "today 10:00", "hour": 9},
        {"start": "today 10:00", "end": "today 09:00"},
        {"start": "today 10:00", "end": "tomorrow"},
        {"start": "tomorrow", "end": "today"},
        {"start": "tomorrow", "duration": 2},
        {"end": "today 11:00", "duration": 2},
        {"hour": 24},
    ],
)
def test_times_that_contradict_each_other_are_refused(me, world, given):
    assert me.error("apple_calendar.create_event", **{"title": "New"} | given)["code"] == "invalid_arguments"
    assert sent(world) == []


def test_a_shared_calendar_needs_approval_and_tomorrow_does_not_drift(me, agent, monkeypatch):
    new = {"title": "Picnic", "cal_name": "Family", "start": "tomorrow 12:00"}
    assert agent("write").error("apple_calendar.create_event", **new)["code"] == "not_allowed"
    request, tomorrow = me.ask("apple_calendar.create_event", **new), today() + timedelta(days=1)
    assert request.preview.warnings == [stored.SHARED]
    monkeypatch.setattr("gateway.tools.dates.today", lambda: tomorrow)
    assert request.approve()["result"]["start"][:16] == f"{tomorrow}T12:00"


def test_a_read_only_calendar_is_refused(me, world):
    assert me.error("apple_calendar.create_event", title="New", cal_name="Birthdays")["code"] == "not_allowed"
    assert writes(world) == []


def test_calendars_with_one_name_are_told_apart_or_refused(me, world):
    homes = [calendar("Home", event(n, f"In {n}", at("2090-01-01T09:00")), account=f"Account {n}") for n in (1, 2)]
    furnish(world, [*homes, calendar("Home", account="Empty")])
    for name in (None, "Home", "Empty/Home"):
        assert me.error("apple_calendar.create_event", title="New", cal_name=name)["code"] == "ambiguous"
    me.ok("apple_calendar.create_event", title="New", cal_name="Account 2/Home")
    me.approved("apple_calendar.delete_event", title="In 2")
    held = [
        [each["summary"] for each in home.children("event")] for home in objects(world, "Calendar").children("calendar")
    ]
    assert held == [["In 1"], ["New"], []]


@pytest.mark.parametrize(
    ("title", "given", "start", "end"),
    [
        ("Dentist", {"hour": 18}, f"{day(1)}T18:00", f"{day(1)}T19:00"),
        ("Dentist", {"hour": 8, "duration": 0.5}, f"{day(1)}T08:00", f"{day(1)}T08:30"),
        ("Dentist", {"start": day(9)}, f"{day(9)}T15:00", f"{day(9)}T16:00"),
        ("Dentist", {"end": "tomorrow 17:00"}, f"{day(1)}T15:00", f"{day(1)}T17:00"),
        ("Dentist", {"start": day(2), "end": day(2)}, day(2), day(2)),
        ("Sample trip", {"start": day(10)}, day(10), day(12)),
        ("Sample trip", {"hour": 10}, f"{day(3)}T10:00", f"{day(3)}T11:00"),
    ],
)
def test_moving_an_event_keeps_what_was_not_given(me, title, given, start, end):
    me.approved("apple_calendar.modify_event", title=title, **given)
    assert times(me, title=title) == (start, end)


def test_the_owner_sees_what_is_overwritten_and_who_is_notified(me):
    request = me.ask("apple_calendar.modify_event", title="budget", new_title="Costs", notes="", location="Room 2")
    facts = request.preview.facts
    assert (facts["Notes"], facts["New notes"]) == ("Bring the sample figures.", "")
    assert facts["Attendees"] == "Sample Colleague <colleague@example.com>"
    assert "notify" in request.preview.warnings[0]
    found = me.ok("apple_calendar.get", id=request.approve()["result"]["id"])
    assert (found["title"], found["location"], "notes" in found) == ("Costs", "Room 2", False)


def test_an_approval_is_void_once_the_event_has_changed(me):
    request = me.ask("apple_calendar.delete_event", title="Dentist")
    me.approved("apple_calendar.modify_event", title="Dentist", hour=8)
    assert request.approve()["error"]["code"] == "conflict"


def test_delete_takes_one_event_by_id(me):
    error = me.error("apple_calendar.delete_event", title="lunch")
    assert (day(2) in str(error), identifier(4) in str(error)) == (True, True)
    me.approved("apple_calendar.delete_event", id=identifier(4))
    assert [each["id"] for each in me.ok("apple_calendar.search", query="lunch")["items"]] == [identifier(3)]


@pytest.mark.parametrize(("action", "more"), [("delete_event", {}), ("modify_event", {"hour": 8})])
def test_unclear_targets_and_single_occurrences_are_refused(me, agent, world, action, more):
    blind, occurrence = agent("protected"), me.ok("apple_calendar.today")["items"][0]["id"]
    for target, code in [
        ({"title": "Lunch"}, "ambiguous"),
        ({"title": "Dent"}, "not_found"),
        ({"title": " "}, "not_found"),
        ({}, "invalid_arguments"),
        ({"title": "Weekly review"}, "unsupported"),
        ({"id": occurrence}, "unsupported"),
        ({"id": identifier(7)}, "unsupported"),
    ]:
        error = blind.error(f"apple_calendar.{action}", **target, **more)
        assert (error["code"], "0000" in str(error)) == (code, False)
    assert writes(world) == []
    assert blind.approved(f"apple_calendar.{action}", title="dentist", **more) == {"id": identifier(1)}


def test_a_whole_series_changes_only_on_request_and_only_without_loss(me, world):
    request = me.ask("apple_calendar.modify_event", title="Weekly review", series=True, location="Room 3")
    assert "whole series" in request.preview.warnings[0]
    request.approve()
    assert me.ok("apple_calendar.date_events", date=day(21))["items"][-1]["location"] == "Room 3"
    assert me.error("apple_calendar.modify_event", title="Weekly review", series=True, hour=8)["code"] == "unsupported"

    furnish(world, [calendar("Calendar", event(1, "Gym", at(f"{day(-6)}T18:00"), recurrence="FREQ=WEEKLY"))])
    assert me.error("apple_calendar.modify_event", title="Gym", series=True, start=day(2))["code"] == "unsupported"
    me.approved("apple_calendar.modify_event", title="Gym", series=True, hour=20)
    found = me.ok("apple_calendar.events", start=day(-9), end=day(9))["items"]
    assert [each["start"][:16] for each in found] == [f"{day(n)}T20:00" for n in (-6, 1, 8)]


def test_the_next_read_shows_a_write_although_the_store_lags(me, world):
    with editing(world, "Calendar") as root:
        root["lag"] = 0.1
    me.ok("apple_calendar.create_event", title="Late", start="tomorrow 08:00")
    assert me.ok("apple_calendar.tomorrow")["items"][0]["title"] == "Late"


def test_a_change_that_calendar_ignores_is_not_a_success(me, world, monkeypatch):
    monkeypatch.setattr(waiting, "PATIENCE", 0)
    arrange(world, "Calendar", ignores_writes=True)
    answers = [
        me.call("apple_calendar.create_event", title="New"),
        me.ask("apple_calendar.modify_event", title="Dentist", duration=2).approve(),
        me.ask("apple_calendar.delete_event", title="Dentist").approve(),
    ]
    assert [each["error"]["code"] for each in answers] == ["outcome_unknown"] * 3


@pytest.mark.parametrize(
    ("zone", "forward", "back", "offsets"),
    [
        ("America/New_York", "2040-03-11", "2040-11-04T01:30-05:00", ("-05:00", "-04:00")),
        ("Pacific/Auckland", "2040-09-30", "2040-04-01T02:30+12:00", ("+12:00", "+13:00")),
    ],
)
def test_writes_respect_the_zone_and_its_clock_changes(start_gateway, zone, forward, back, offsets):
    with time_zone(zone):
        me, create = start_gateway().agent(), "apple_calendar.create_event"
        made = me.ok(create, title="Night", start=f"{forward} 01:00", duration=2)
        assert (made["start"], made["end"]) == (f"{forward}T01:00:00{offsets[0]}", f"{forward}T04:00:00{offsets[1]}")
        assert at(me.ok(create, title="Abroad", start="2040-06-01T09:00+02:00")["start"]) == at("2040-06-01T07:00Z")
        me.ok(create, title="Whole day", start=forward)
        assert times(me, title="Whole day") == (forward, forward)
        assert "skip" in me.error(create, title="Never", start=forward, hour=2)["message"]
        assert "clocks go back" in me.error(create, title="Twice", start=back)["message"]
