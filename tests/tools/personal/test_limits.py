"""Limits to some calendars, reminder lists and note folders, and rules that name them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.simulator.apps import calendar, notes
from gateway.simulator.samples import fill_all
from tests.support.events import editing, objects
from tests.support.personal import calls, carry_out, contact_id, event_id, holdings, note_id, reminder_id
from tests.support.places import allow, approve_for

KINDS = {"apple_notes": "note_folder", "apple_calendar": "calendar", "apple_reminders": "reminder_list"}
IDS = {
    "apple_notes": [note_id(n) for n in range(1, 10)],
    "apple_calendar": [event_id(n) for n in range(1, 12)],
    "apple_reminders": [reminder_id(n) for n in range(1, 11)],
}
READS = {
    "apple_notes": [("list", {}), ("search", {"query": "e", "limit": 50}), ("folders", {})],
    "apple_calendar": [("list", {}), ("week", {}), ("search", {"query": "e"})],
    "apple_reminders": [("list_lists", {}), ("list", {}), ("list", {"completed": True}), ("overdue", {})],
}


def limited(agent, tool, *names, tiers=()):
    return agent(*tiers, places={KINDS[tool]: frozenset(names)})


def column(result, name):
    return sorted(item[name] for item in result["items"])


@pytest.mark.parametrize("name", ["Work", "work", "ICLOUD/work", notes.identifier("Folder", 2)])
def test_a_note_folder_is_named_in_any_way_and_brings_neither_its_subfolders_nor_the_trash(agent, name):
    me = limited(agent, "apple_notes", name)
    assert column(me.ok("apple_notes.folders"), "name") == ["Work"]
    assert column(me.ok("apple_notes.list"), "id") == [note_id(5)]
    assert me.ok("apple_notes.count") == {"count": 1}
    found = me.ok("apple_notes.search", query="sample")
    assert (found["total"], found["locked_notes"]) == (1, 0)
    assert me.ok("apple_notes.read", title="Meeting notes")["id"] == note_id(5)


@pytest.mark.parametrize(
    ("name", "argument", "outside", "missing", "more"),
    [
        ("apple_notes.read", "id", note_id(1), note_id(77), {}),
        ("apple_notes.read", "id", note_id(4), note_id(77), {}),
        ("apple_notes.delete", "id", note_id(8), note_id(77), {}),
        ("apple_notes.append", "title", "Groceries", "Nothing", {"text": "x"}),
        ("apple_notes.move", "folder", "Archive", "Nowhere", {"id": note_id(5)}),
        ("apple_notes.create", "folder", notes.identifier("Folder", 1), "Nowhere", {"title": "x"}),
        ("apple_notes.count", "folder", "Notes", "Nowhere", {}),
        ("apple_calendar.get", "id", event_id(1), event_id(77), {}),
        ("apple_calendar.delete_event", "title", "Lunch", "Nothing", {}),
        ("apple_calendar.modify_event", "id", event_id(1), event_id(77), {"hour": 3}),
        ("apple_calendar.create_event", "cal_name", "Family", "Nowhere", {"title": "x"}),
        ("apple_reminders.complete", "id", reminder_id(1), reminder_id(77), {}),
        ("apple_reminders.delete", "text", "Milk", "Nothing", {}),
        ("apple_reminders.add", "list_name", "Groceries", "Nowhere", {"text": "x"}),
    ],
)
def test_a_thing_outside_the_limit_looks_like_one_that_does_not_exist(agent, name, argument, outside, missing, more):
    me = limited(agent, name.partition(".")[0], "Work")
    errors = [json.dumps(me.error(name, **{argument: each}, **more)).replace(each, "") for each in (outside, missing)]
    assert errors[0] == errors[1]
    assert "not_found" in errors[0]


def test_free_time_and_ambiguous_names_know_only_what_is_within_the_limit(agent):
    me = agent(places={"calendar": frozenset({"Work"}), "reminder_list": frozenset({"Work"})})
    afternoon = {"start": "tomorrow", "from_hour": 14, "to_hour": 17}
    assert column(agent().ok("apple_calendar.free_slots", **afternoon), "minutes") == [60, 60]
    assert column(me.ok("apple_calendar.free_slots", **afternoon), "minutes") == [180]
    assert me.ok("apple_reminders.complete", text="Call back")["id"] == reminder_id(10)
    error = str(me.error("apple_calendar.get", title="e"))
    assert ("Budget meeting" in error, "Dentist" in error) == (True, False)


@pytest.mark.parametrize(
    ("name", "arguments", "work", "other"),
    [
        ("apple_notes.create", {"title": "x"}, "iCloud/Work", "Archive"),
        ("apple_calendar.create_event", {"title": "x"}, "Example Ltd/Work", "Family"),
        ("apple_reminders.add", {"text": "x"}, "Example Ltd/Work", "Groceries"),
    ],
)
def test_a_default_outside_the_limit_gives_way_to_the_only_place_within_it(agent, world, name, arguments, work, other):
    tool = name.partition(".")[0]
    before = holdings(world, tool)
    assert limited(agent, tool, work, other).error(name, **arguments)["code"] == "ambiguous"
    limited(agent, tool, work).ok(name, **arguments)
    assert [place for place, things in holdings(world, tool).items() if things != before[place]] == [work]


def test_an_agent_that_is_limited_to_some_lists_cannot_add_one(agent):
    me = limited(agent, "apple_reminders", "Work")
    assert me.error("apple_reminders.create_list", name="Groceries") == me.error(
        "apple_reminders.create_list", name="x"
    )


@pytest.mark.parametrize("tool", KINDS)
def test_a_limit_that_names_a_missing_place_is_an_error_and_not_an_empty_list(agent, tool):
    for names in (["Wrok"], ["Work", "Wrok"]):
        error = limited(agent, tool, *names).error(f"{tool}.{READS[tool][1][0]}", **READS[tool][1][1])
        assert (error["code"], "Wrok" in str(error)) == ("not_allowed", True)


def test_a_calendar_cannot_get_within_a_limit_by_taking_anothers_full_name(agent, world):
    calendars = objects(world, "Calendar").children("calendar")
    calendar.furnish(world, [*calendars, calendar.calendar("Example Ltd/Work")])
    assert column(limited(agent, "apple_calendar", "Example Ltd/Work").ok("apple_calendar.list"), "name") == ["Work"]


def test_a_limited_agent_can_take_back_its_own_deletion_though_it_cannot_see_the_trash(agent):
    me = limited(agent, "apple_notes", "Work")
    assert me.approved("apple_notes.delete", id=note_id(5))["recoverable"]
    assert me.error("apple_notes.read", id=note_id(5))["code"] == "not_found"
    me.ok("gateway.undo")
    assert me.ok("apple_notes.read", id=note_id(5))["folder"] == "Work"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("apple_notes.delete", {"id": note_id(1)}),
        ("apple_notes.move", {"id": note_id(1), "folder": "Work"}),
        ("apple_notes.append", {"id": note_id(1), "text": "x"}),
        ("apple_calendar.delete_event", {"id": event_id(1)}),
        ("apple_calendar.modify_event", {"id": event_id(1), "hour": 3}),
        ("apple_reminders.delete", {"id": reminder_id(1)}),
        ("apple_reminders.complete", {"id": reminder_id(1)}),
    ],
)
def test_undo_obeys_a_limit_that_came_after_the_change(agent, gateway, name, arguments):
    me, tool = agent(), name.partition(".")[0]
    assert carry_out(me, name, **arguments)["status"] == "ok"
    narrower = limited(agent, tool, "Work").record.grant
    gateway.store.agents.edit(me.record, narrower)
    assert me.error("gateway.undo")["code"] == "conflict"


def test_a_request_names_its_folders_and_those_whom_it_notifies(agent):
    me = agent()

    def subjects(name, **arguments):
        return [tuple(each) for each in me.ask(name, **arguments).stored.subjects]

    assert subjects("apple_notes.move", id=note_id(1), folder="Family") == [
        ("folder", "iCloud/Notes"),
        ("folder", "iCloud/Family"),
    ]
    assert subjects("apple_calendar.modify_event", id=event_id(5), hour=16) == [
        ("recipient", "colleague@example.com"),
        ("folder", "Example Ltd/Work"),
    ]
    assert subjects("apple_calendar.create_event", title="x", cal_name="Family") == [("folder", "iCloud/Family")]
    assert subjects("apple_reminders.add", text="x", list_name="Groceries") == [("folder", "iCloud/Groceries")]


def test_a_standing_rule_covers_its_folder_and_no_other_not_even_a_namesake(agent, gateway, world):
    me = agent()
    folders = ["--folder", "icloud/notes", "iCloud/Archive"]
    gateway.command("rules", "add", me.name, "apple_notes.delete", *folders, "--expires", "1h")
    me.ok("apple_notes.delete", id=note_id(1))
    me.ask("apple_notes.delete", id=note_id(9))
    with editing(world, "Notes") as app:
        app.children("account")[0].add(notes.folder(50, "Archive"))
    assert me.ask("apple_notes.delete", id=note_id(6)).stored.subjects[0][1] == notes.identifier("Folder", 3)


@pytest.mark.parametrize("tool", KINDS)
@settings(max_examples=5)
@given(data=st.data())
def test_adding_a_limit_never_widens_access(agent, world, tool, data):
    fill_all(world)
    before = holdings(world, tool)
    wide = data.draw(st.lists(st.sampled_from(sorted(before)), min_size=1, unique=True))
    narrow = data.draw(st.lists(st.sampled_from(wide), min_size=1, unique=True))
    agents = agent(), limited(agent, tool, *wide), limited(agent, tool, *narrow)
    for name, arguments in READS[tool]:
        seen = [set(column(each.ok(f"{tool}.{name}", **arguments), "id")) for each in agents]
        assert seen[0] >= seen[1] >= seen[2]
    for name, arguments in data.draw(st.lists(calls(tool, IDS[tool]), min_size=4, max_size=6)):
        carry_out(agents[2], name, **arguments)
    changed = {place for place, things in holdings(world, tool).items() if things != before[place]}
    assert {place for place in changed if not place.endswith("/Recently Deleted")} <= set(narrow)


@pytest.mark.parametrize(
    ("action", "more"),
    [("update_phone", {"phone": "555 0170"}), ("update_email", {"email": "a@example.com"}), ("delete", {})],
)
def test_a_timed_grant_for_one_contact_covers_no_other_not_even_a_namesake(agent, action, more):
    me, name = agent(), f"apple_contacts.{action}"
    twin = me.ok("apple_contacts.create", first_name="Sample", last_name="Namesake")["id"]
    assert approve_for(me.ask(name, id=twin, **more), 600)["status"] == "ok"
    me.ask(name, id=contact_id(4), **more)
    me.ask(name, name="Sample Colleague", **more)
    allow(me, name, contact="sample colleague")
    me.ok(name, id=contact_id(1), **more)
