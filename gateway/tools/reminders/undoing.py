"""Taking changes to reminders back."""

from typing import Any

from gateway.tools import marks
from gateway.tools.action import Inverse
from gateway.tools.call import Call
from gateway.tools.containers import still_there
from gateway.tools.plan import Plan
from gateway.tools.reminders import editing, tool
from gateway.tools.reminders.library import Library, Reminder

REMADE = (
    "It gets a new id and does not repeat. Its alerts, tags, links and attachments are not restored, and subtasks"
    " come back as ordinary reminders."
)
COPIED = "Scripts cannot remove a date, so a copy without one takes the reminder's place, with a new id."
TICKED_COPY = "The completed copy that Reminders keeps of a repeating reminder stays."

_LABELS = {"name": "Text", "body": "Notes"}


@tool.inverse(like="delete")
async def delete_added(call: Call, left: str) -> Plan:
    old = await _as_left(call, left, alone=True)

    async def run() -> object:
        await call.send(old.ref.delete())
        return await editing.await_deletion(call, old)

    return editing.plan_for(old, "Delete a reminder that this agent added.", {}, run, None)


@tool.inverse(like="delete")
async def remove_date(call: Call, left: str, was: str) -> Plan:
    old = await _as_left(call, left, alone=True)
    ref = await editing.scripted(call, old.list)

    async def run() -> object:
        new = await editing.make(call, old.list, ref, editing.values_of(old) | {"due": None})
        await call.send(old.ref.delete())
        await editing.await_deletion(call, old)
        call.restored(was, await editing.mark_of(call, new))
        return editing.answer(call, new)

    plan = editing.plan_for(old, "Remove a reminder's due date.", {}, run, "Set the date again.")
    plan.warnings = [*plan.warnings, f"{COPIED} It has no alerts."]
    return plan


@tool.inverse(like="add")
async def add_again(call: Call, list_id: str, deleted: dict[str, dict[str, Any]]) -> Plan:
    """`deleted` has the values of a reminder and of its subtasks, by their marks."""
    library = await Library.load(call)
    place = still_there(list_id, library.lists)
    for was in deleted:
        if await library.with_id(marks.id_in(was)):
            raise marks.back_already("reminder")
    ref = await editing.scripted(call, place)
    first, *subtasks = deleted.values()

    async def run() -> object:
        made = [await editing.make(call, place, ref, values) for values in deleted.values()]
        for was, new in zip(deleted, made, strict=True):
            call.restored(was, await editing.mark_of(call, new))
        return editing.answer(call, made[0])

    facts = {_label(name): _shown(value) for name, value in first.items() if value} | {"List": place.path}
    if subtasks:
        facts["Subtasks"] = "\n".join(each["name"] for each in subtasks)
    plan = editing.plan_in(place, "Add a deleted reminder again.", facts, run, "Delete the reminder.")
    plan.warnings = [*plan.warnings, REMADE]
    return plan


def _setting_back(like: str) -> Inverse:
    async def set_back(call: Call, left: str, was: str, values: dict[str, Any]) -> Plan:
        old = await _as_left(call, left)

        async def run() -> object:
            new = await editing.change(call, old, values)
            call.restored(was, await editing.mark_of(call, new))
            return editing.answer(call, new)

        facts = {f"{_label(name)} afterwards": _shown(value) for name, value in values.items() if value is not None}
        plan = editing.plan_for(old, "Change a reminder back.", facts, run, "Change it again.")
        plan.warnings = [*plan.warnings, *[TICKED_COPY] * (old.row["repeats"] and "completed" in values)]
        return plan

    set_back.__name__ = f"{like}_back"
    return tool.inverse(like)(set_back)


SET_BACK = {like: _setting_back(like) for like in ("complete", "reopen", "set_due", "set_priority", "edit")}
"""By the action that would do the same."""


async def _as_left(call: Call, left: str, *, alone: bool = False) -> Reminder:
    """`alone` is for a reminder that is to be deleted, which would take new subtasks with it."""
    found = await (await Library.load(call)).with_id(marks.id_in(left))
    if not found or await editing.mark_of(call, found) != left or (alone and await editing.subtasks_of(call, found)):
        raise marks.changed_since("reminder")
    return found


def _label(name: str) -> str:
    return _LABELS.get(name, name.capitalize())


def _shown(value: object) -> str:
    return ("Yes" if value else "No") if isinstance(value, bool) else str(value)
