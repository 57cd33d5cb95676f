"""The actions that add reminders and lists."""

from typing import Annotated

from pydantic import Field

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.containers import instead_of_default
from gateway.tools.dates import DayOrMoment
from gateway.tools.lists import fold
from gateway.tools.marks import quoted
from gateway.tools.plan import Plan
from gateway.tools.reminders import editing, tool, undoing
from gateway.tools.reminders.editing import IF_SHARED
from gateway.tools.reminders.library import REMINDERS, Library, List
from gateway.tools.stored import Notes, Title, settled

Priority = Annotated[int, Field(ge=0, le=9)]


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def add(
    call: Call,
    text: Title,
    list_name: Name | None = None,
    due_date: DayOrMoment | None = None,
    note_text: Notes = "",
    priority: Priority = 0,
) -> Plan:
    """Add a reminder.

    Without `list_name` it goes in the default list.
    """
    lists = (await Library.load(call, list_name)).lists
    values = {"name": text, "body": note_text, "priority": priority, "due": editing.shown_due(due_date)}
    editing.properties(values)  # Refuses a time that scripts cannot name, before the owner is asked.
    place = lists[0] if list_name else await _default(call, lists)
    ref = await editing.scripted(call, place)

    async def run() -> object:
        made = await editing.make(call, place, ref, values)
        what = f"Delete the reminder {quoted(text)}."
        call.remember(what, undoing.delete_added, left=await editing.mark_of(call, made))
        return editing.answer(call, made)

    details = {"Due": values["due"], "Notes": note_text, "Priority": priority}
    facts = {"Reminder": text, "List": place.path} | {label: str(value) for label, value in details.items() if value}
    plan = editing.plan_in(place, "Add a reminder.", facts, run, "Undo deletes it, unless it has been changed.")
    plan.pin = {"list_name": place.id, "due_date": due_date and due_date.pin}
    return plan


@tool.action(Tier.WRITE, crosses=["reminder_list"])
async def create_list(call: Call, name: Title) -> Plan:
    """Add a list.

    It goes in the default account. A name that is taken is refused, since it would make both lists ambiguous.
    """

    async def named() -> List | None:
        return next((each for each in (await Library.load(call)).lists if fold(each.name) == fold(name)), None)

    if await named():
        raise CallError("conflict", "There is already a list of that name.", "Use it, or choose another name.")

    async def run() -> object:
        await call.send(REMINDERS.make("list", {"name": name}))
        return {"id": (await settled("Reminders", named)).id, "name": name}

    return Plan("Add a list of reminders.", {"List": name}, run, undo="Delete the list in Reminders.")


async def _default(call: Call, lists: list[List]) -> List:
    id = await call.send(REMINDERS.prop("default list").get("id"))
    for each in lists:
        if (id or "").upper().endswith(each.id):
            return each
    if call.limited("reminder_list"):
        return instead_of_default(lists, "list_name")
    raise editing.disagreement()
