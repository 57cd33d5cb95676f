"""Undoing changes to notes, events, reminders and contacts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.cli import main
from gateway.simulator.apps import calendar, reminders
from gateway.simulator.samples import fill_all
from tests.support.agents import expect
from tests.support.events import editing, objects
from tests.support.personal import calls, carry_out, contact_id, event_id, holdings, note_id, reminder_id

IDS = {
    "apple_notes": [note_id(n) for n in (1, 5, 7, 8, 9)],
    "apple_calendar": [event_id(n) for n in (1, 2, 5, 6, 10)],
    "apple_reminders": [reminder_id(n) for n in (1, 2, 5, 7, 8, 9)],
    "apple_contacts": [contact_id(n) for n in (1, 2, 3, 4, 6)],
}
NEW = {
    "apple_notes.create": {"title": "Private"},
    "apple_calendar.create_event": {"title": "Private"},
    "apple_reminders.add": {"text": "Private"},
    "apple_contacts.create": {"first_name": "Private", "last_name": ""},
}
CHANGES = [
    *((name, arguments, "protected") for name, arguments in NEW.items()),
    ("apple_notes.append", {"id": note_id(1), "text": "Tea"}, "write"),
    ("apple_notes.append", {"id": note_id(7), "text": "Lakes"}, "protected"),
    ("apple_notes.move", {"id": note_id(3), "folder": "Work"}, "write"),
    ("apple_notes.move", {"id": note_id(1), "folder": "Scratch"}, "protected"),
    ("apple_notes.delete", {"id": note_id(2)}, "write"),
    ("apple_notes.delete", {"id": note_id(4)}, "write"),
    ("apple_notes.delete", {"id": note_id(8)}, "protected"),
    ("apple_calendar.modify_event", {"id": event_id(5), "hour": 16, "location": ""}, "protected"),
    ("apple_calendar.modify_event", {"id": event_id(6), "duration": 2, "series": True}, "protected"),
    ("apple_calendar.delete_event", {"id": event_id(2)}, "write"),
    ("apple_calendar.delete_event", {"id": event_id(10)}, "protected"),
    ("apple_reminders.complete", {"id": reminder_id(1)}, "write"),
    ("apple_reminders.complete", {"id": reminder_id(2)}, "write"),
    ("apple_reminders.complete", {"id": reminder_id(8)}, "protected"),
    ("apple_reminders.reopen", {"id": reminder_id(5)}, "write"),
    ("apple_reminders.set_due", {"id": reminder_id(1), "due_date": "tomorrow"}, "write"),
    ("apple_reminders.set_due", {"id": reminder_id(7), "due_date": "tomorrow"}, "protected"),
    ("apple_reminders.set_priority", {"id": reminder_id(7), "priority": 1}, "write"),
    ("apple_reminders.add_note", {"id": reminder_id(7), "note_text": "Soon"}, "protected"),
    ("apple_reminders.edit", {"id": reminder_id(1), "new_text": "Pay"}, "protected"),
    ("apple_reminders.delete", {"id": reminder_id(3)}, "write"),
    ("apple_contacts.update_phone", {"id": contact_id(3), "phone": "555 0170", "replaces": "home"}, "protected"),
    ("apple_contacts.update_email", {"id": contact_id(6), "email": "a@example.com"}, "protected"),
    ("apple_contacts.delete", {"id": contact_id(1)}, "write"),
]


@pytest.fixture
def undo_all(gateway, monkeypatch, capsys):
    """Runs the owner's command, and gives what it printed."""
    monkeypatch.setenv("MAC_GATEWAY_HOME", str(gateway.home))

    def run(agent, status=0):
        ended, printed = main(["undo", "all", agent.name, "--since", "1h"]), capsys.readouterr().out
        assert ended == status, printed
        return printed

    return run


def assert_restored(before, after):
    """A note that was created is undone by deleting it, which leaves it in the trash."""
    for place, things in before.items():
        assert set(things) <= set(after[place]) if "Deleted" in place else things == after[place]


def done(agent, name, /, **arguments):
    return expect("ok", carry_out(agent, name, **arguments))["result"]


@pytest.mark.parametrize(("name", "arguments", "tier"), CHANGES)
def test_undo_restores_the_app_at_the_inverses_tier_and_tells_nothing_without_read(agent, world, name, arguments, tier):
    me, tool = agent("write", "protected"), name.partition(".")[0]
    before = holdings(world, tool)
    done(me, name, **arguments)
    assert holdings(world, tool) != before
    result = me.ok("gateway.undo") if tier == "write" else me.approved("gateway.undo")
    assert_restored(before, holdings(world, tool))
    assert list(result) == ["id"]
    assert me.error("gateway.undo")["code"] == "not_found"


@pytest.mark.parametrize("name", NEW)
def test_an_agent_that_may_only_add_cannot_delete_through_undo(agent, name):
    me = agent("write")
    me.ok(name, **NEW[name])
    assert me.error("gateway.undo")["code"] == "not_allowed"


_LATER = {
    "apple_notes": ("append", {"text": "Later"}),
    "apple_calendar": ("modify_event", {"notes": "Later", "series": True}),
    "apple_reminders": ("add_note", {"note_text": "Later"}),
    "apple_contacts": ("update_email", {"email": "later@example.com"}),
}


@pytest.mark.parametrize(
    ("name", "arguments"),
    {name: arguments for name, arguments, _ in CHANGES if "delete" not in name}.items(),
)
def test_undo_refuses_once_someone_else_has_changed_the_thing(agent, world, name, arguments):
    me, other, tool = agent("write", "protected"), agent(), name.partition(".")[0]
    id = done(me, name, **arguments)["id"]
    done(other, f"{tool}.{_LATER[tool][0]}", id=id, **_LATER[tool][1])
    after = holdings(world, tool)
    error = me.error("gateway.undo")
    assert (error["code"], "Later" in str(error), holdings(world, tool)) == ("conflict", False, after)
    done(other, "gateway.undo")
    done(me, "gateway.undo")


def test_undo_does_not_delete_what_the_owner_has_since_added_to(agent, world, undo_all):
    me = agent()
    for name, arguments in NEW.items():
        me.ok(name, **arguments)
    with editing(world, "Notes") as app:
        next(each for each in app.descendants("note") if each["name"] == "Private")["body"] = "<b>Private</b>"
    with editing(world, "Contacts") as app:
        app.children("person")[-1]["image"] = b"picture"
    calendars, accounts = (
        objects(world, "Calendar").children("calendar"),
        objects(world, "Reminders").children("account"),
    )
    calendars[0].children("event")[-1].add(calendar.attendee("Sample Guest", "guest@example.com"))
    calendar.furnish(world, calendars)
    own = accounts[0].children("list")[0]
    own.add(reminders.reminder(50, "Subtask", parent=int(own.children("reminder")[-1]["id"][-12:])))
    reminders.furnish(world, accounts)
    assert undo_all(me, status=1).count("has been changed") == 4


def test_a_change_while_the_owner_decides_voids_the_undo(agent):
    me = agent()
    id = me.ok("apple_notes.create", title="Sample")["id"]
    request = me.ask("gateway.undo")
    agent().ok("apple_notes.append", id=id, text="More")
    assert request.approve()["error"]["code"] == "conflict"


@pytest.mark.parametrize(
    ("name", "id", "lost"),
    [
        ("apple_notes.delete", note_id(8), ["new id", "new dates"]),
        ("apple_calendar.delete_event", event_id(5), ["new id", "attendees", "alerts"]),
        ("apple_reminders.delete", reminder_id(2), ["new id", "does not repeat", "alerts", "subtasks"]),
        ("apple_contacts.delete", contact_id(1), ["new id", "picture", "groups", "default account"]),
    ],
)
def test_the_request_and_the_undo_both_say_what_does_not_come_back(agent, gateway, name, id, lost):
    me = agent()
    request = me.ask(name, id=id)
    expect("ok", request.approve())
    explained = gateway.on_loop(lambda: gateway.app.errands["explain"](me.record.id, "gateway", {"action": "undo"}))
    (change,) = gateway.store.undo.kept(me.record.id)
    for text in (request.preview.undo, " ".join(explained["preview"].warnings), change.what):
        assert all(each in text for each in lost), text


def test_what_cannot_be_undone_says_so_and_keeps_nothing(agent, world):
    me = agent()
    agent().approved("apple_notes.delete", id=note_id(2))
    request = me.ask("apple_notes.delete", id=note_id(2))
    assert (request.preview.undo, request.approve()["status"]) == (None, "ok")
    accounts = objects(world, "Reminders").children("account")
    accounts[0].children("list")[1].children("reminder")[0]["tagged"] = True
    reminders.furnish(world, accounts)
    request = me.ask("apple_reminders.set_due", text="Milk", due_date="tomorrow")
    assert (request.preview.undo[:11], request.approve()["status"]) == ("Undo cannot", "ok")
    for with_relatives in (3, 4):
        me.ok("apple_reminders.set_due", id=reminder_id(with_relatives), due_date="tomorrow")
    assert me.ok("gateway.status")["undoable"] == []


def test_only_what_the_undo_needs_is_kept(agent, gateway):
    me = agent()
    me.ok("apple_notes.create", title="Sample", body="Milk")
    me.approved("apple_notes.delete", id=note_id(1))
    me.approved("apple_calendar.modify_event", id=event_id(5), hour=16)
    me.ok("apple_reminders.complete", id=reminder_id(1))
    me.approved("apple_contacts.update_phone", id=contact_id(1), phone="555 0170")
    kept = str([gateway.store.undo.arguments(each) for each in gateway.store.undo.kept(me.record.id)])
    assert [word for word in ("0101", "Milk", "figures", "colleague", "Reference") if word in kept] == ["0101"]


def test_a_new_id_is_handed_down_to_another_agents_change_and_to_subtasks(agent, world, undo_all):
    first, second, before = agent(), agent(), holdings(world, "apple_reminders")
    first.ok("apple_reminders.complete", id=reminder_id(4))
    first.ok("apple_reminders.set_priority", id=reminder_id(3), priority=1)
    second.approved("apple_reminders.delete", id=reminder_id(3))
    assert undo_all(second).startswith("Undone: Add the deleted reminder “Plan the trip” again.")
    undo_all(first)
    assert holdings(world, "apple_reminders") == before


@pytest.mark.parametrize("tool", IDS)
@settings(max_examples=5)
@given(data=st.data())
def test_any_row_of_changes_is_undone_by_undo_all(agent, world, undo_all, tool, data):
    fill_all(world)
    me, before, id = agent(), holdings(world, tool), data.draw(st.sampled_from(IDS[tool]))
    for _ in range(7):
        name, arguments = data.draw(calls(tool, [id]))
        answer = carry_out(me, name, **arguments)
        if answer["status"] == "ok":
            id = answer["result"]["id"]
        else:
            assert answer["error"]["code"] in ("not_found", "ambiguous", "unsupported", "invalid_arguments")
    undo_all(me)
    assert_restored(before, holdings(world, tool))
