"""The actions that change or delete one reminder."""

import asyncio
from collections.abc import Iterable
from functools import partial
from weakref import WeakValueDictionary

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.dates import DayOrMoment
from gateway.tools.marks import quoted
from gateway.tools.plan import Plan
from gateway.tools.reminders import editing, tool, undoing
from gateway.tools.reminders.adding import Priority
from gateway.tools.reminders.editing import IF_SHARED, Values, plan_for
from gateway.tools.reminders.library import Library, Reminder
from gateway.tools.stored import Notes, Title

_UNDO = "Undo sets it back, unless the reminder has been changed."

_appending: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def complete(call: Call, text: Name | None = None, id: Name | None = None, list_name: Name | None = None) -> Plan:
    """Tick off a reminder.

    A repeating reminder stays open, and moves on to its next date.
    """
    old = await _resolve(call, text, id, list_name)
    if not old.row["repeats"]:
        return plan_for(old, "Tick off a reminder.", {}, lambda: _set(call, old, {"completed": True}, "reopen"), _UNDO)

    async def run() -> object:
        was, values = await editing.mark_of(call, old), {"completed": old.completed, "due": old.due}
        new = await editing.change(call, old, {"completed": True}, lambda new: new.completed or new.due != old.due)
        what, left = f"{_setting_back(old, ['due'])} {undoing.TICKED_COPY}", await editing.mark_of(call, new)
        call.remember(what, undoing.SET_BACK["set_due"], left=left, was=was, values=values)
        return editing.answer(call, new)

    return plan_for(old, "Tick off a reminder.", {}, run, f"Undo sets its due date back. {undoing.TICKED_COPY}")


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def reopen(call: Call, text: Name | None = None, id: Name | None = None, list_name: Name | None = None) -> Plan:
    """Untick a completed reminder."""
    old = await (await Library.load(call, list_name)).resolve(text, id, completed=True)
    return plan_for(old, "Reopen a reminder.", {}, lambda: _set(call, old, {"completed": False}, "complete"), _UNDO)


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def set_due(
    call: Call, due_date: DayOrMoment, text: Name | None = None, id: Name | None = None, list_name: Name | None = None
) -> Plan:
    """Set the due date.

    Scripts cannot remove a due date again. To undo a first date, a copy takes the reminder's place, so that is
    offered only if it has no subtasks, parent, alerts, tags or attachments.
    """
    old, values = await _resolve(call, text, id, list_name), {"due": editing.shown_due(due_date)}
    editing.properties(values)  # Refuses a time that scripts cannot name, before the owner is asked.
    copyable = not (
        old.due or old.row["parent"] or any(await editing.linked(call, old)) or await editing.subtasks_of(call, old)
    )

    async def run() -> object:
        if old.due:
            return await _set(call, old, values, "set_due")
        was, new = await editing.mark_of(call, old), await editing.change(call, old, values)
        if copyable:
            what = f"Remove the due date of the reminder {quoted(old.text)}. {undoing.COPIED}"
            call.remember(what, undoing.remove_date, left=await editing.mark_of(call, new), was=was)
        return editing.answer(call, new)

    by_hand = "Undo cannot remove this date. You can, in Reminders."
    undo = _UNDO if old.due else f"Undo removes the date. {undoing.COPIED}" if copyable else by_hand
    plan = plan_for(old, "Set a reminder's due date.", {"New due date": str(values["due"])}, run, undo)
    plan.pin = {**plan.pin, "due_date": due_date.pin}
    return plan


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def set_priority(
    call: Call, priority: Priority, text: Name | None = None, id: Name | None = None, list_name: Name | None = None
) -> Plan:
    """0 none, 1 high, 5 medium, 9 low."""
    old = await _resolve(call, text, id, list_name)
    facts = {"Priority": str(old.priority), "New priority": str(priority)}
    run = partial(_set, call, old, {"priority": priority}, "set_priority")
    return plan_for(old, "Set a reminder's priority.", facts, run, _UNDO)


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
            now = await _resolve(call, None, old.id, old.list.id)
            notes = "\n".join(filter(None, (await call.send(old.ref.get("body")), note_text)))
            return await _set(call, now, {"body": notes}, "edit")

    return plan_for(old, "Add to a reminder's notes.", {"Text to add": note_text}, run, _UNDO)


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
    change = {key: value for key, value in (("name", new_text), ("body", note_text)) if value is not None}
    facts = {"New text" if key == "name" else "New notes": value for key, value in change.items()}
    return plan_for(
        old, "Overwrite a reminder's text or notes.", facts, partial(_set, call, old, change, "edit"), _UNDO
    )


@tool.action(Tier.PROTECTED)
async def delete(call: Call, text: Name | None = None, id: Name | None = None, list_name: Name | None = None) -> Plan:
    """Delete a reminder.

    Its subtasks and its future repeats go with it.
    """
    old = await _resolve(call, text, id, list_name)
    subtasks = await editing.subtasks_of(call, old)

    async def run() -> object:
        deleted = {await editing.mark_of(call, each): editing.values_of(each) for each in (old, *subtasks)}
        await call.send(old.ref.delete())
        # Before the wait, so that a store that lags loses nothing.
        what = f"Add the deleted reminder {quoted(old.text)} again. {undoing.REMADE}"
        call.remember(what, undoing.add_again, list_id=old.list.id, deleted=deleted)
        return await editing.await_deletion(call, old)

    losses = {
        "Subtasks deleted with it": "\n".join(each.text for each in subtasks),
        "Repeats": "Yes, and it will stop." * old.row["repeats"],
    }
    facts = {label: lost for label, lost in losses.items() if lost}
    return plan_for(old, "Delete a reminder.", facts, run, f"Undo adds it again. {undoing.REMADE}")


async def _resolve(call: Call, text: str | None, id: str | None, list_name: str | None) -> Reminder:
    return await (await Library.load(call, list_name)).resolve(text, id)


async def _set(call: Call, old: Reminder, values: Values, like: str) -> object:
    """`like` is the action that would set them back."""
    was, new = await editing.mark_of(call, old), await editing.change(call, old, values)
    names = [*values, *["completion date"] * ("completed" in values)]
    back = {name: value for name, value in editing.values_of(old).items() if name in names}
    left = await editing.mark_of(call, new)
    call.remember(_setting_back(old, values), undoing.SET_BACK[like], left=left, was=was, values=back)
    return editing.answer(call, new)


def _setting_back(old: Reminder, names: Iterable[str]) -> str:
    words = {"name": "text", "body": "notes", "due": "due date", "completed": "tick"}
    return (
        f"Change the {' and '.join(words.get(name, name) for name in names)} of the reminder {quoted(old.text)} back."
    )
