"""The actions that change events."""

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools import dates
from gateway.tools.arguments import Name
from gateway.tools.calendar import editing, timing, tool, undoing
from gateway.tools.calendar.agenda import Agenda, consult
from gateway.tools.calendar.calendars import usual
from gateway.tools.calendar.items import Item, Occurrence
from gateway.tools.calendar.timing import Hour, Hours
from gateway.tools.call import Call
from gateway.tools.dates import DayOrMoment
from gateway.tools.marks import quoted
from gateway.tools.plan import Plan
from gateway.tools.stored import Notes, Title


@tool.action(Tier.WRITE, protected_if="the calendar is shared")
async def create_event(
    call: Call,
    title: Title,
    cal_name: Name | None = None,
    hour: Hour | None = None,
    duration: Hours | None = None,
    start: DayOrMoment | None = None,
    end: DayOrMoment | None = None,
    location: Notes | None = None,
    notes: Notes | None = None,
) -> Plan:
    """Add an event; all-day if start has no time.

    Without `start` it is today, at `hour` or at 9. It lasts an hour unless `end` or `duration` is given. An
    all-day event's `end` is its last day. Without `cal_name` it goes in the calendar called Calendar, or in the
    only one that can be written to.
    """
    if start is None:
        start, hour = dates.parse("today"), 9 if hour is None else hour
    span = timing.span(start, hour, end, duration, None)
    calendars = await consult(call, lambda agenda: agenda.calendars, cal_name)
    calendar = calendars[0] if cal_name else usual(calendars)

    def made(item: Item, mark: str) -> object:
        call.remember(f"Delete the event {quoted(title)}.", undoing.delete_created, left=mark)
        return {"id": item.uid, "title": title, **span.shown()} | ({"calendar": calendar.name} if call.may_read else {})

    return await editing.adding(call, calendar, span, _texts(title, location, notes), made)


@tool.action(Tier.PROTECTED)
async def modify_event(
    call: Call,
    title: Name | None = None,
    id: Name | None = None,
    hour: Hour | None = None,
    duration: Hours | None = None,
    start: DayOrMoment | None = None,
    end: DayOrMoment | None = None,
    new_title: Title | None = None,
    location: Notes | None = None,
    notes: Notes | None = None,
    series: bool = False,
) -> Plan:
    """Move or edit one event.

    What is not given stays: `hour` keeps the day, a `start` without a time keeps the time of day, and both keep
    the length. Two days as `start` and `end` make it all-day. `location` and `notes` replace what is there.

    Scripts cannot reach one occurrence of a repeating event, so that is refused. With `series`, all of its
    occurrences change, past ones too: their texts, their length or their time of day. Changing a series is
    unconfirmed on a Mac.
    """
    texts, retimes = _texts(new_title, location, notes), (start, hour, end, duration) != (None,) * 4
    if not texts and not retimes:
        raise CallError("invalid_arguments", "Nothing to change was given.", "")
    target = await _target(call, title, id, series)
    event, item = target.event, target.event.item
    new, first = event.span, (old := item.at(item.first).span)
    if retimes:
        new = first = timing.moved(event.span, start, hour, end, duration)
    if retimes and item.repeats:
        first = await consult(call, lambda agenda: timing.first_of_series(agenda.series(item), event, new))
    editing.steps(item, first, texts)  # Refuses a time that scripts cannot name, before the owner is asked.
    back = {name: text for name, text in editing.texts_of(item).items() if name in texts}
    losses = undoing.losses(target, back)

    async def run() -> object:
        stored = await editing.change(call, target, first, texts)
        what, left = (
            " ".join([f"Change the event {quoted(item.title)} back.", *losses]),
            await editing.mark_of(call, stored),
        )
        when = undoing.kept_time(item) if first != old else None
        call.remember(what, undoing.change_back, left=left, was=target.mark, texts=back, when=when)
        changed = Occurrence(stored, new.start, new.end)
        if item.repeats and first != old:
            await editing.await_listing(call, changed)
        return editing.answer(call, changed)

    changes = {f"New {editing.LABELS[name].lower()}": text for name, text in texts.items()}
    plan = target.plan(
        "Change every occurrence of a repeating event." if item.repeats else "Change an event.",
        ({"Move to": str(new)} if retimes else {}) | changes,
        run,
        " ".join(["Undo changes it back, unless it has been changed again.", *losses]),
    )
    plan.pin = {**plan.pin, **(timing.pinned(new) if retimes else {})}
    return plan


@tool.action(Tier.PROTECTED)
async def delete_event(call: Call, title: Name | None = None, id: Name | None = None) -> Plan:
    """Delete one event.

    A repeating event is refused, since Calendar lets scripts delete neither one occurrence nor the series.
    """
    target = await _target(call, title, id, None)
    item = target.event.item

    async def run() -> object:
        await call.send(target.ref.delete())
        # Before the wait, so that a store that lags loses nothing.
        what = f"Add the deleted event {quoted(item.title)} again. {undoing.REMADE}"
        texts, when = {name: text for name, text in editing.texts_of(item).items() if text}, undoing.kept_time(item)
        call.remember(what, undoing.add_again, was=target.mark, calendar=item.calendar.id, texts=texts, when=when)
        return await editing.await_deletion(call, item)

    return target.plan("Delete an event.", {}, run, f"Undo adds it again. {undoing.REMADE}")


async def _target(call: Call, title: str | None, id: str | None, series: bool | None) -> editing.Target:
    """`series` is None for a change that cannot be made to a series either."""

    def find(agenda: Agenda) -> Occurrence:
        event = agenda.resolve(title, id)
        if event.item.detached or (event.item.repeats and not series):
            whole = series is not None and not event.item.detached
            hint = "Pass series: true to change all of them. " * whole + "The owner can do it in Calendar."
            raise CallError("unsupported", "The event repeats, and scripts cannot limit this to one occurrence.", hint)
        return event

    return await editing.target(call, find)


def _texts(title: str | None, location: str | None, notes: str | None) -> dict[str, str]:
    given = {"summary": title, "location": location, "description": notes}
    return {name: text for name, text in given.items() if text is not None}
