"""The actions that change or delete one reminder. Each waits until the store shows its change."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from weakref import WeakValueDictionary

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.dates import DayOrMoment
from gateway.tools.plan import Plan
from gateway.tools.reminders import tool
from gateway.tools.reminders.adding import IF_SHARED, Priority, due_property, shown_due
from gateway.tools.reminders.library import Library, Reminder
from gateway.tools.stored import SHARED, Notes, Title, same_text, settled

_SUBTASKS = "r.ZPARENTREMINDER = (SELECT Z_PK FROM ZREMCDREMINDER WHERE ZIDENTIFIER = ?)"

_appending: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def complete(call: Call, text: Name | None = None, id: Name | None = None, list_name: Name | None = None) -> Plan:
    """Tick off a reminder.

    A repeating reminder stays open, and moves on to its next date.
    """
    old = await _resolve(call, text, id, list_name)
    repeats = old.row["repeats"]

    def run() -> Awaitable[object]:
        return _set(call, old, {"completed": True}, lambda new: new.completed or (repeats and new.due != old.due))

    return _plan("Tick off a reminder.", old, {}, run, "Set its due date back." if repeats else "Reopen it.")


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def reopen(call: Call, text: Name | None = None, id: Name | None = None, list_name: Name | None = None) -> Plan:
    """Untick a completed reminder."""
    old = await (await Library.load(call, list_name)).resolve(text, id, completed=True)

    def run() -> Awaitable[object]:
        return _set(call, old, {"completed": False}, lambda new: not new.completed)

    return _plan("Reopen a reminder.", old, {}, run, "Tick it off again.")


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def set_due(
    call: Call, due_date: DayOrMoment, text: Name | None = None, id: Name | None = None, list_name: Name | None = None
) -> Plan:
    """Set the due date.

    Scripts cannot remove a due date again.
    """
    old, change, due = await _resolve(call, text, id, list_name), due_property(due_date), str(shown_due(due_date))

    def run() -> Awaitable[object]:
        return _set(call, old, change, lambda new: new.due == due)

    undo = "Set the old date again." if old.due else "Remove the date in Reminders."
    plan = _plan("Set a reminder's due date.", old, {"New due date": due}, run, undo)
    return replace(plan, pin={**plan.pin, "due_date": due_date.pin})


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def set_priority(
    call: Call, priority: Priority, text: Name | None = None, id: Name | None = None, list_name: Name | None = None
) -> Plan:
    """0 none, 1 high, 5 medium, 9 low."""
    old = await _resolve(call, text, id, list_name)

    def run() -> Awaitable[object]:
        return _set(call, old, {"priority": priority}, lambda new: new.priority == priority)

    facts = {"Priority": str(old.priority), "New priority": str(priority)}
    return _plan("Set a reminder's priority.", old, facts, run, "Set the old priority again.")


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def add_note(
    call: Call, note_text: Notes, text: Name | None = None, id: Name | None = None, list_name: Name | None = None
) -> Plan:
    """Append a line to the notes."""
    if not note_text.strip():
        raise CallError("invalid_arguments", "note_text is blank.", "")
    old = await _resolve(call, text, id, list_name)

    async def run() -> object:
        # Two appends that both began from the same notes would lose one of them.
        async with _appending.setdefault(old.id, asyncio.Lock()):
            notes = "\n".join(filter(None, (await call.send(old.ref.get("body")), note_text)))
            return await _set(call, old, {"body": notes}, lambda new: same_text(new.notes, notes))

    return _plan("Add to a reminder's notes.", old, {"Text to add": note_text}, run, "Remove the text in Reminders.")


@tool.action(Tier.PROTECTED)
async def edit(
    call: Call,
    text: Name | None = None,
    id: Name | None = None,
    list_name: Name | None = None,
    new_text: Title | None = None,
    note_text: Notes | None = None,
) -> Plan:
    """Replace the text or notes."""
    if new_text is None and note_text is None:
        raise CallError("invalid_arguments", "Give new_text, note_text or both.", "")
    old = await _resolve(call, text, id, list_name)
    name, body = new_text or old.text, old.notes if note_text is None else note_text
    change = {key: value for key, value in (("name", new_text), ("body", note_text)) if value is not None}

    def run() -> Awaitable[object]:
        return _set(call, old, change, lambda new: same_text(new.text, name) and same_text(new.notes, body))

    facts = {"New text" if key == "name" else "New notes": value for key, value in change.items()}
    return _plan("Overwrite a reminder's text or notes.", old, facts, run, "Type the old text in again.")


@tool.action(Tier.PROTECTED)
async def delete(call: Call, text: Name | None = None, id: Name | None = None, list_name: Name | None = None) -> Plan:
    """Delete a reminder.

    Its subtasks and its future repeats go with it.
    """
    old = await _resolve(call, text, id, list_name)
    library = Library(call, [old.list])
    subtasks = "\n".join(each.text for each in await library.reminders(_SUBTASKS, old.row["id"]))

    async def gone() -> bool:
        return await library.with_id(old.id) is None

    async def run() -> object:
        await call.send(old.ref.delete())
        await settled("Reminders", gone)
        return {"id": old.id, "text": old.text} if call.may_read else {"id": old.id}

    losses = {"Subtasks deleted with it": subtasks, "Repeats": "Yes, and it will stop." * old.row["repeats"]}
    return _plan("Delete a reminder.", old, {label: lost for label, lost in losses.items() if lost}, run, None)


async def _resolve(call: Call, text: str | None, id: str | None, list_name: str | None) -> Reminder:
    return await (await Library.load(call, list_name)).resolve(text, id)


def _plan(
    summary: str, old: Reminder, more: Mapping[str, str], run: Callable[[], Awaitable[object]], undo: str | None
) -> Plan:
    details = {"Due": old.due, "Notes": old.notes, "Completed": "Yes" * old.completed}
    facts = {"Reminder": old.text, "List": old.list.path} | {label: text for label, text in details.items() if text}
    pin, shared = {"text": None, "id": old.id, "list_name": old.list.id}, old.list.shared
    return Plan(summary, {**facts, **more}, run, undo=undo, pin=pin, warnings=[SHARED] * shared, protected=shared)


async def _set(call: Call, old: Reminder, change: Mapping[str, object], done: Callable[[Reminder], bool]) -> object:
    for name, value in change.items():
        await call.send(old.ref.set(name, value))

    async def changed() -> Reminder | None:
        new = await Library(call, [old.list]).with_id(old.id)
        return new if new and done(new) else None

    new = await settled("Reminders", changed)
    return new.shown() if call.may_read else {"id": new.id}
