"""The actions that change events. Each waits until the store shows its change."""

from collections.abc import Mapping
from dataclasses import dataclass

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools import dates
from gateway.tools.arguments import Name
from gateway.tools.calendar import timing, tool
from gateway.tools.calendar.agenda import Agenda, consult
from gateway.tools.calendar.calendars import usual, writable_ref
from gateway.tools.calendar.items import Item, Occurrence, Span
from gateway.tools.calendar.reading import location as location_of
from gateway.tools.calendar.timing import Hour, Hours
from gateway.tools.call import Call
from gateway.tools.dates import DayOrMoment
from gateway.tools.plan import Plan
from gateway.tools.stored import SHARED, Notes, Title, same_text, settled
from gateway.workers.applescript import Ref

_TEXTS = {"summary": ("Title", "summary"), "location": ("Location", "place"), "description": ("Notes", "description")}
"""Each text's name in the dictionary, to its label and its column."""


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
    times, texts = timing.properties(span), _texts(title, location, notes)
    calendars = await consult(call, lambda agenda: agenda.calendars, cal_name)
    calendar = calendars[0] if cal_name else usual(calendars)
    ref = await writable_ref(call, calendar, await consult(call, Agenda.any_uid, calendar.id))

    async def run() -> object:
        made = await call.send(ref.every("event").place("end").make("event", times | texts))
        stored = await settled("Calendar", lambda: _stored(call, made.key, calendar.id, span, texts))
        return {"id": stored.uid, "title": title, **span.shown()} | (
            {"calendar": calendar.name} if call.may_read else {}
        )

    return Plan(
        "Add an event to a calendar.",
        {_TEXTS[name][0]: text for name, text in texts.items()} | {"When": str(span), "Calendar": calendar.path},
        run,
        undo="Delete the event.",
        pin={"cal_name": calendar.id} | timing.pinned(span),
        warnings=[SHARED] * calendar.shared,
        protected=calendar.shared,
    )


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
    times = timing.properties(first) if first != old else {}
    # Calendar refuses each step that would leave the start after the end.
    order = ["end date", "start date"] if first.start >= old.start else ["start date", "end date"]
    steps = ["allday event"] * (first.all_day != old.all_day) + order if times else []

    async def run() -> object:
        for name, value in ({name: times[name] for name in steps} | texts).items():
            await call.send(target.ref.set(name, value))
        stored = await settled("Calendar", lambda: _stored(call, item.uid, item.calendar.id, first, texts))
        changed = Occurrence(stored, new.start, new.end)
        if item.repeats and times:
            await settled("Calendar", lambda: consult(call, lambda agenda: _listed(agenda, changed)))
        return {"id": changed.id, "title": stored.title, **new.shown()} if call.may_read else {"id": item.uid}

    changes = {f"New {_TEXTS[name][0].lower()}": text for name, text in texts.items()}
    return Plan(
        "Change every occurrence of a repeating event." if item.repeats else "Change an event.",
        target.facts() | ({"Move to": str(new)} if retimes else {}) | changes,
        run,
        undo="Change it back. Anyone who was notified stays notified.",
        pin={"title": None, "id": event.id} | (timing.pinned(new) if retimes else {}),
        warnings=target.warnings(),
    )


@tool.action(Tier.PROTECTED)
async def delete_event(call: Call, title: Name | None = None, id: Name | None = None) -> Plan:
    """Delete one event.

    A repeating event is refused, since Calendar lets scripts delete neither one occurrence nor the series.
    """
    target = await _target(call, title, id, None)
    item = target.event.item

    async def run() -> object:
        await call.send(target.ref.delete())
        await settled("Calendar", lambda: consult(call, lambda agenda: not agenda.with_id(item.uid)))
        return {"id": item.uid, "title": item.title} if call.may_read else {"id": item.uid}

    pin = {"title": None, "id": item.uid}
    return Plan("Delete an event.", target.facts(), run, undo=None, pin=pin, warnings=target.warnings())


@dataclass(frozen=True, slots=True)
class _Target:
    event: Occurrence
    others: list[str]
    ref: Ref

    def facts(self) -> dict[str, str]:
        item = self.event.item
        details = {"Location": location_of(item), "Notes": item.row["description"], "Attendees": "\n".join(self.others)}
        basics = {"Event": item.title, "When": str(self.event.span), "Calendar": item.calendar.path}
        return basics | {label: text for label, text in details.items() if text}

    def warnings(self) -> list[str]:
        risks = {
            "The event has attendees. Calendar may notify them of this.": self.others,
            "This changes the whole series, past occurrences too.": self.event.item.repeats,
            SHARED: self.event.item.calendar.shared,
        }
        return [risk for risk, applies in risks.items() if applies]


async def _target(call: Call, title: str | None, id: str | None, series: bool | None) -> _Target:
    """`series` is None for a change that cannot be made to a series either."""

    def read(agenda: Agenda) -> tuple[Occurrence, list[str]]:
        event = agenda.resolve(title, id)
        if event.item.detached or (event.item.repeats and not series):
            whole = series is not None and not event.item.detached
            hint = "Pass series: true to change all of them. " * whole + "The owner can do it in Calendar."
            raise CallError("unsupported", "The event repeats, and scripts cannot limit this to one occurrence.", hint)
        others = (each for each in agenda.attendees(event.item) if "me" not in each)
        return event, [f"{each['name'] or ''} <{each['address']}>".strip() for each in others]

    event, others = await consult(call, read)
    calendar = await writable_ref(call, event.item.calendar, event.item.uid)
    return _Target(event, others, calendar.every("event").by_id(event.item.uid))


def _texts(*given: str | None) -> dict[str, str]:
    return {name: text for name, text in zip(_TEXTS, given, strict=True) if text is not None}


async def _stored(call: Call, uid: str, calendar: str, span: Span, texts: Mapping[str, str]) -> Item | None:
    """The event, once the store has it just so."""
    for item in await consult(call, lambda agenda: agenda.items("i.UUID = ?", uid), calendar):
        if item.at(item.first).span == span and all(same_text(item.row[_TEXTS[n][1]], t) for n, t in texts.items()):
            return item
    return None


def _listed(agenda: Agenda, event: Occurrence) -> bool:
    """The cache of occurrences follows later than the series itself."""
    found = agenda.between(event.start, event.start + 1, declined=event.item.status in ("declined", "cancelled"))
    return any((each.id, each.end) == (event.id, event.end) for each in found)
