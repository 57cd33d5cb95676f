"""What the actions and their inverses share. Each change waits until the store shows it."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from gateway import clock
from gateway.errors import CallError
from gateway.tools import dates, marks
from gateway.tools.call import Call
from gateway.tools.dates import When
from gateway.tools.plan import Plan
from gateway.tools.reminders.library import REMINDERS, Library, List, Reminder
from gateway.tools.stored import SHARED, same_text, settled
from gateway.workers.applescript import Ref
from gateway.workers.epoch import from_apple

Values = Mapping[str, Any]
"""Some of what `values_of` gives."""

IF_SHARED = "the list is shared"

_ROW = "(SELECT Z_PK FROM ZREMCDREMINDER WHERE ZIDENTIFIER = ?)"
_LINKED = f"""
SELECT sum(ZREMINDER IS pk), sum(ZREMINDER IS NOT pk) FROM (SELECT {_ROW} AS pk) JOIN ZREMCDOBJECT
ON ZREMINDER = pk OR ZREMINDER1 = pk OR ZREMINDER2 = pk OR ZREMINDER3 = pk OR ZREMINDER4 = pk OR ZREMINDER5 = pk
WHERE ZMARKEDFORDELETION IS NOT 1
"""


def values_of(reminder: Reminder) -> dict[str, Any]:
    """All that scripts can set, as JSON."""
    done = reminder.completed and reminder.row["done"]
    return {
        "name": reminder.text,
        "body": reminder.notes,
        "priority": reminder.priority,
        "flagged": bool(reminder.row["flagged"]),
        "due": reminder.due,
        "completed": reminder.completed,
        "completion date": clock.iso(from_apple(done)) if done else None,
    }


def properties(values: Values) -> dict[str, object]:
    given = {name: value for name, value in values.items() if value is not None}
    if "completion date" in given:
        given["completion date"] = dates.parse(given["completion date"]).local
    if "due" not in given:
        return given
    due = dates.parse(given.pop("due"))
    if due.local.timestamp() != due.start.timestamp():
        message = "That time is in the hour that repeats when the clocks go back, which scripts cannot name."
        raise CallError("unsupported", message, "Choose a time outside that hour.")
    return {"due date" if due.has_time else "allday due date": due.local} | given


def shown_due(due: When | None) -> str | None:
    if due is None:
        return None
    return clock.iso(due.start) if due.has_time else str(due.day)


async def linked(call: Call, reminder: Reminder) -> tuple[int, int]:
    """How many alerts it has, and how many other things that scripts cannot see: tags, attachments, repeats."""
    row = await call.query(reminder.list.store, lambda db: db.execute(_LINKED, [reminder.row["id"]]).fetchone())
    return row[0] or 0, row[1] or 0


async def mark_of(call: Call, reminder: Reminder) -> str:
    """Alerts are left out, since Reminders adds its own some time after a date is set."""
    parent, (_, others) = reminder.row["parent"], await linked(call, reminder)
    values = values_of(reminder) | {"due": reminder.due_day or reminder.due_from, "completion date": None}
    return marks.mark(reminder.id, reminder.list.id, values, bool(parent), others)


async def subtasks_of(call: Call, reminder: Reminder) -> list[Reminder]:
    return await Library(call, [reminder.list]).reminders(f"r.ZPARENTREMINDER = {_ROW}", reminder.row["id"])


async def scripted(call: Call, place: List) -> Ref:
    """A list's id in Apple events ends with its id in the store."""
    for id in await call.send(REMINDERS.every("list").get("id")):
        if (id or "").upper().endswith(place.id):
            return REMINDERS.every("list").by_id(id)
    raise disagreement()


def disagreement() -> CallError:
    return CallError("conflict", "Reminders and its store disagree about the list.", "It may be syncing. Try again.")


async def make(call: Call, place: List, ref: Ref, values: Values) -> Reminder:
    made = await call.send(ref.make("reminder", {name: value for name, value in properties(values).items() if value}))
    return await _stored(call, place, made.key, lambda new: _has(new, values))


async def change(call: Call, old: Reminder, values: Values, done: Callable[[Reminder], bool] | None = None) -> Reminder:
    for name, value in properties(values).items():
        await call.send(old.ref.set(name, value))
    return await _stored(call, old.list, old.id, done or (lambda new: _has(new, values)))


async def await_deletion(call: Call, old: Reminder) -> object:
    async def gone() -> bool:
        return await Library(call, [old.list]).with_id(old.id) is None

    await settled("Reminders", gone)
    return {"id": old.id, "text": old.text} if call.may_read else {"id": old.id}


def answer(call: Call, reminder: Reminder) -> object:
    return reminder.shown() if call.may_read else {"id": reminder.id}


def plan_for(
    old: Reminder, summary: str, more: Mapping[str, str], run: Callable[[], Awaitable[object]], undo: str | None
) -> Plan:
    details = {"Due": old.due, "Notes": old.notes, "Completed": "Yes" * old.completed}
    facts = {"Reminder": old.text, "List": old.list.path} | {label: text for label, text in details.items() if text}
    plan = plan_in(old.list, summary, {**facts, **more}, run, undo)
    plan.pin = {"text": None, "id": old.id, "list_name": old.list.id}
    return plan


def plan_in(
    place: List, summary: str, facts: Mapping[str, str], run: Callable[[], Awaitable[object]], undo: str | None
) -> Plan:
    warnings = [SHARED] * place.shared
    return Plan(summary, facts, run, undo=undo, warnings=warnings, protected=place.shared, subjects=[place.subject])


def _has(reminder: Reminder, values: Values) -> bool:
    """Reminders may keep a completion date of its own, and the Mac may be in another time zone by now."""
    stored, wanted = values_of(reminder), {name: value for name, value in values.items() if name != "completion date"}
    if wanted.get("due"):
        wanted["due"] = shown_due(dates.parse(wanted["due"]))
    return all(
        same_text(stored[name], value) if name in ("name", "body") else stored[name] == value
        for name, value in wanted.items()
    )


async def _stored(call: Call, place: List, id: str, done: Callable[[Reminder], bool]) -> Reminder:
    async def look() -> Reminder | None:
        found = await Library(call, [place]).with_id(id)
        return found if found and done(found) else None

    return await settled("Reminders", look)
