"""Whole jobs, as an agent would do them: each step uses only what the earlier ones returned."""

from datetime import datetime, timedelta

from tests.support.agents import expect
from tests.support.events import sent


def column(result, name):
    return [item[name] for item in result["items"]]


def test_a_morning_briefing_needs_no_approval_and_changes_nothing(gateway, agent, world):
    me = agent("read")
    meetings = me.ok("apple_calendar.today")
    assert column(meetings, "title") == ["Weekly review", "Budget meeting"]
    (guest,) = meetings["items"][1]["attendees"]
    (card,) = me.ok("apple_contacts.search", query=guest["address"])["items"]
    assert me.ok("apple_contacts.get", id=card["id"])["organization"] == "Example Ltd"

    assert column(me.ok("apple_reminders.overdue"), "text") == ["Pay the sample bill"]
    assert column(me.ok("apple_reminders.list", due_from="today", due_by="today"), "text") == ["Water the plants"]

    mail, texts = me.ok("apple_mail.unread_list", since="today"), me.ok("apple_messages.unread")
    (letter,) = [each for each in mail["items"] if guest["address"] in each["from"]]
    assert "Here is the report." in me.ok("apple_mail.read_body", id=letter["id"])["body"]
    assert [each["text"] for each in texts["items"] if card["name"] in str(each)] == ["Can we move our meeting?"]
    assert (len(mail["items"]), len(texts["items"])) == (2, 2)
    assert "482913" not in str(mail)
    assert "771204" not in str(texts)

    assert not gateway.store.approvals.open()
    assert not any(row.get("approval_id") for row in me.audit())
    assert {event.command for event in sent(world)} <= {"get"}


def test_a_meeting_is_moved_to_a_free_slot_and_its_attendee_is_told(agent, world):
    me = agent("read", "protected")
    (meeting,) = me.ok("apple_calendar.search", query="budget")["items"]
    (guest,) = meeting["attendees"]
    start = me.ok("apple_calendar.free_slots", start="tomorrow", duration=1, from_hour=15)["items"][0]["start"]
    begins = datetime.fromisoformat(start)
    assert begins.hour == 16

    move = me.ask("apple_calendar.modify_event", id=meeting["id"], start=start)
    assert guest["address"] in move.preview.facts["Attendees"]
    assert me.ok("apple_calendar.get", id=meeting["id"]) == meeting
    expect("ok", move.approve())
    assert meeting["id"] not in column(me.ok("apple_calendar.today"), "id")
    moved = meeting | {"start": start, "end": (begins + timedelta(hours=1)).isoformat()}
    assert moved in me.ok("apple_calendar.tomorrow")["items"]

    text = f"I moved our meeting to tomorrow at {begins:%H:%M}."
    tell = me.ask("apple_messages.send", to=guest["name"], text=text)
    assert text in tell.preview.facts.values()
    assert "+12025550101" in str(tell.preview.facts)
    assert sent(world, "send") == []
    expect("ok", tell.approve())
    assert column(me.ok("apple_messages.conversation", contact=guest["name"]), "text")[0] == text
    assert len(sent(world, "send")) == 1
