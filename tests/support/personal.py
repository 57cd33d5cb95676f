"""Random calls to Notes, Calendar, Reminders and Contacts, and what those apps hold."""

from hypothesis import strategies as st

from gateway.simulator.apps import calendar, contacts, notes, reminders
from tests.support.events import objects


def note_id(number):
    return notes.identifier("Note", number)


event_id, reminder_id, contact_id = calendar.identifier, reminders.identifier, contacts.identifier

_WORDS = st.sampled_from(["Sample", "Café <b> & “co”", 'x "left":"y"', "Other sample"])
_LINES = _WORDS | st.just("One\n\n  two")
_WHEN = st.sampled_from(["tomorrow", "2031-03-04", "2031-07-08T09:30", "today 18:00"])
_FOLDERS = st.sampled_from(["iCloud/Notes", "Work", "Archive", "Family", "Scratch", "iCloud/Recently Deleted"])
_CALENDARS = st.sampled_from([None, "Calendar", "Work", "Family"])
_LISTS = st.sampled_from([None, "Reminders", "Groceries", "Work"])
_PHONES, _EMAILS = (st.sampled_from(each) for each in (["555 0170", "555 0171"], ["a@example.com", "b@example.com"]))

MAKING = {
    "apple_notes": ("create", {"title": _WORDS, "body": _LINES, "folder": st.none() | _FOLDERS}),
    "apple_calendar": ("create_event", {"title": _WORDS, "start": _WHEN, "notes": _LINES, "cal_name": _CALENDARS}),
    "apple_reminders": ("add", {"text": _WORDS, "due_date": st.none() | _WHEN, "list_name": _LISTS}),
    "apple_contacts": ("create", {"first_name": _WORDS, "last_name": _WORDS, "phone": st.none() | _PHONES}),
}
CHANGING = {
    "apple_notes": [("append", {"text": _LINES}), ("move", {"folder": _FOLDERS}), ("delete", {})],
    "apple_calendar": [
        ("modify_event", {"start": _WHEN}),
        ("modify_event", {"new_title": _WORDS, "location": _WORDS, "notes": st.just("") | _LINES}),
        ("modify_event", {"duration": st.just(2), "series": st.just(True)}),
        ("delete_event", {}),
    ],
    "apple_reminders": [
        *((name, {}) for name in ("complete", "reopen", "delete")),
        ("set_due", {"due_date": _WHEN}),
        ("set_priority", {"priority": st.sampled_from([0, 5])}),
        ("add_note", {"note_text": _LINES}),
        ("edit", {"new_text": _WORDS, "note_text": st.just("") | _LINES}),
    ],
    "apple_contacts": [("update_phone", {"phone": _PHONES}), ("update_email", {"email": _EMAILS}), ("delete", {})],
}


def calls(tool, ids):
    """Full names and arguments of changes to the things with these ids, or of a new thing."""
    kinds = [MAKING[tool], *((name, given | {"id": st.sampled_from(ids)}) for name, given in CHANGING[tool])]
    return st.one_of(st.tuples(st.just(f"{tool}.{name}"), st.fixed_dictionaries(given)) for name, given in kinds)


def carry_out(agent, name, /, **arguments):
    """The structured result, once the owner has approved if that is needed."""
    answer = agent.call(name, **arguments)
    if answer["status"] != "pending":
        return answer
    id = answer["approval"]["id"]
    agent.gateway.on_loop(lambda: agent.gateway.app.store.approvals.decide(id, True, "in a test", ""))
    return agent.call("gateway.wait", approval_id=id)


def holdings(world, tool):
    """Each container's things by its `account/name`, straight from the simulated app, and without their ids."""

    def values(each, *names):
        return repr([str(each[name] or "") for name in names])

    match tool:
        case "apple_notes":
            return {
                f"{folder.ancestor('account')['name']}/{folder['name']}": sorted(
                    values(note, "plaintext", "body") for note in folder.children("note")
                )
                for folder in objects(world, "Notes").descendants("folder")
            }
        case "apple_calendar":
            names = "summary", "start date", "end date", "allday event", "location", "description", "url", "recurrence"
            return {
                f"{each['account']}/{each['name']}": sorted(values(event, *names) for event in each.children("event"))
                for each in objects(world, "Calendar").children("calendar")
            }
        case "apple_reminders":
            names = "name", "body", "priority", "flagged", "completed", "due date", "all_day"
            return {
                f"{each.ancestor('account')['name']}/{each['name']}": sorted(
                    values(reminder, *names) for reminder in each.children("reminder") if not reminder["deleted"]
                )
                for each in objects(world, "Reminders").descendants("list")
            }
    names = "first name", "last name", "organization", "job title", "note", "birth date"
    return {
        "": sorted(
            values(person, *names)
            + "".join(values(each, "label", "value") for way in ("phone", "email") for each in person.children(way))
            + "".join(values(each, "label", "street") for each in person.children("address"))
            for person in objects(world, "Contacts").children("person")
        )
    }
