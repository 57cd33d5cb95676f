"""Taking changes to events back."""

from gateway.tools import dates, marks
from gateway.tools.calendar import editing, timing, tool
from gateway.tools.calendar.agenda import Agenda, consult
from gateway.tools.calendar.items import Item, Occurrence, Span
from gateway.tools.call import Call
from gateway.tools.containers import still_there
from gateway.tools.plan import Plan

REMADE = (
    "It is a new event, with a new id, in the Mac's time zone. Its attendees, your answer, its alerts, attachments,"
    " travel time, map pin and free or cancelled mark are not restored."
)
NOTIFIED = "Anyone who was notified stays notified, and may be notified again."
UNPINNED = "The location comes back as text, without its map pin."


@tool.inverse(like="delete_event")
async def delete_created(call: Call, left: str) -> Plan:
    target = await _as_left(call, left)

    async def run() -> object:
        await call.send(target.ref.delete())
        return await editing.await_deletion(call, target.event.item)

    plan = target.plan("Delete an event that this agent added.", {}, run, None)
    plan.warnings = [*plan.warnings, "Alerts and attachments that were added since go with it."]
    return plan


@tool.inverse(like="modify_event")
async def change_back(call: Call, left: str, was: str, texts: dict[str, str], when: list[str] | None) -> Plan:
    target = await _as_left(call, left)
    item = target.event.item
    first = _span(when) if when else item.at(item.first).span

    async def run() -> object:
        stored = await editing.change(call, target, first, texts)
        event = await consult(call, lambda agenda: agenda.upcoming(stored))
        if item.repeats and when:
            await editing.await_listing(call, event)
        call.restored(was, await editing.mark_of(call, stored))
        return editing.answer(call, event)

    facts = {f"{editing.LABELS[name]} afterwards": text for name, text in texts.items()}
    if when:
        facts["First occurrence afterwards" if item.repeats else "Move back to"] = str(first)
    plan = target.plan("Change an event back.", facts, run, "Change it again.")
    plan.warnings = [*plan.warnings, *losses(target, texts)]
    return plan


@tool.inverse(like="create_event")
async def add_again(call: Call, was: str, calendar: str, texts: dict[str, str], when: list[str]) -> Plan:
    calendars, there = await consult(call, lambda agenda: (agenda.calendars, agenda.with_id(marks.id_in(was))))
    if there:
        raise marks.back_already("event")

    def made(item: Item, mark: str) -> object:
        call.restored(was, mark)
        return editing.answer(call, item.at(item.first))

    plan = await editing.adding(call, still_there(calendar, calendars), _span(when), texts, made)
    plan.summary, plan.undo = "Add a deleted event again.", "Delete the event."
    plan.warnings = [*plan.warnings, REMADE]
    return plan


def losses(target: editing.Target, texts: dict[str, str]) -> list[str]:
    """What setting these texts and the time back does not restore."""
    return [NOTIFIED] * bool(target.others) + [UNPINNED] * bool(texts.get("location"))


def kept_time(item: Item) -> list[object]:
    """Days stay days, so that an all-day event comes back right in another time zone."""
    shown = item.at(item.first).span.shown()
    return [shown["start"], shown["end"]]


def _span(when: list[str]) -> Span:
    return timing.span(dates.parse(when[0]), None, dates.parse(when[1]), None, None)


async def _as_left(call: Call, left: str) -> editing.Target:
    def find(agenda: Agenda) -> Occurrence:
        event = agenda.with_id(marks.id_in(left))
        if event is None or editing.mark_in(agenda, event.item) != left:
            raise marks.changed_since("event")
        return event

    return await editing.target(call, find)
