"""The actions that add reminders and lists."""

from typing import Annotated

from pydantic import Field

from gateway import clock
from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.dates import DayOrMoment, When
from gateway.tools.lists import fold
from gateway.tools.plan import Plan
from gateway.tools.reminders import tool
from gateway.tools.reminders.library import REMINDERS, Library, List, Reminder
from gateway.tools.stored import SHARED, Notes, Title, same_text, settled

Priority = Annotated[int, Field(ge=0, le=9)]
IF_SHARED = "the list is shared"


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
    library = await Library.load(call, list_name)
    properties = {"name": text, "body": note_text, "priority": priority} | (due_property(due_date) if due_date else {})
    place, scripted_id = await _scripted(call, library, default=list_name is None)

    async def run() -> object:
        given = {name: value for name, value in properties.items() if value}
        made = await call.send(REMINDERS.every("list").by_id(scripted_id).make("reminder", given))

        async def stored() -> Reminder | None:
            found = await Library(call, [place]).with_id(made.key)
            if not found or (found.priority, found.due) != (priority, shown_due(due_date)):
                return None
            return found if same_text(found.text, text) and same_text(found.notes, note_text) else None

        found = await settled("Reminders", stored)
        return found.shown() if call.may_read else {"id": found.id}

    details = {"Due": shown_due(due_date), "Notes": note_text, "Priority": priority}
    return Plan(
        "Add a reminder.",
        {"Reminder": text, "List": place.path} | {label: str(value) for label, value in details.items() if value},
        run,
        undo="Delete the reminder.",
        pin={"list_name": place.id, "due_date": due_date and due_date.pin},
        warnings=[SHARED] * place.shared,
        protected=place.shared,
    )


@tool.action(Tier.WRITE)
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


def due_property(due: When) -> dict[str, object]:
    if due.local.timestamp() != due.start.timestamp():
        message = "That time is in the hour that repeats when the clocks go back, which scripts cannot name."
        raise CallError("unsupported", message, "Choose a time outside that hour.")
    return {"due date" if due.has_time else "allday due date": due.local}


def shown_due(due: When | None) -> str | None:
    if due is None:
        return None
    return clock.iso(due.start) if due.has_time else str(due.day)


async def _scripted(call: Call, library: Library, *, default: bool) -> tuple[List, str]:
    """A list, and its id in Apple events, which ends with its id in the store."""
    offered = REMINDERS.prop("default list") if default else REMINDERS.every("list")
    answer = await call.send(offered.get("id"))
    for id in [answer] if default else answer:
        for each in library.lists:
            if (id or "").upper().endswith(each.id):
                return each, id
    raise CallError("conflict", "Reminders and its store disagree about the list.", "It may be syncing. Try again.")
