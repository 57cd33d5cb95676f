"""What the actions and their inverses share. Each change waits until the store shows it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from gateway.rules import Subject
from gateway.tools import marks
from gateway.tools.calendar import timing
from gateway.tools.calendar.agenda import Agenda, consult
from gateway.tools.calendar.calendars import Calendar, writable_ref
from gateway.tools.calendar.items import Item, Occurrence, Span
from gateway.tools.calendar.reading import location
from gateway.tools.call import Call
from gateway.tools.plan import Plan
from gateway.tools.stored import SHARED, same_text, settled
from gateway.workers.applescript import Ref

LABELS = {"summary": "Title", "location": "Location", "description": "Notes", "url": "Link"}
"""By each text's name in the dictionary."""


@dataclass(frozen=True, slots=True)
class Target:
    event: Occurrence
    others: list[dict[str, object]]
    """The attendees, without the owner."""
    mark: str
    ref: Ref

    def plan(
        self, summary: str, more: Mapping[str, str], run: Callable[[], Awaitable[object]], undo: str | None
    ) -> Plan:
        item = self.event.item
        people = "\n".join(f"{each['name'] or ''} <{each['address']}>".strip() for each in self.others)
        details = {"Location": location(item), "Notes": item.row["description"], "Attendees": people}
        basics = {"Event": item.title, "When": str(self.event.span), "Calendar": item.calendar.path}
        risks = {
            "The event has attendees. Calendar may notify them of this.": self.others,
            "This changes the whole series, past occurrences too.": item.repeats,
            SHARED: item.calendar.shared,
        }
        notified = [Subject("recipient", str(each["address"] or each["name"])) for each in self.others]
        return Plan(
            summary,
            basics | {label: text for label, text in details.items() if text} | dict(more),
            run,
            undo=undo,
            pin={"title": None, "id": self.event.id},
            warnings=[risk for risk, applies in risks.items() if applies],
            subjects=[*notified, item.calendar.subject],
        )


async def target(call: Call, find: Callable[[Agenda], Occurrence]) -> Target:
    def read(agenda: Agenda) -> tuple[Occurrence, list[dict[str, object]], str]:
        event = find(agenda)
        return event, [each for each in agenda.attendees(event.item) if "me" not in each], mark_in(agenda, event.item)

    event, others, mark = await consult(call, read)
    calendar = await writable_ref(call, event.item.calendar, event.item.uid)
    return Target(event, others, mark, calendar.every("event").by_id(event.item.uid))


def texts_of(item: Item) -> dict[str, str]:
    texts = item.title, location(item), item.row["description"], item.row["url"]
    return {name: text or "" for name, text in zip(LABELS, texts, strict=True)}


def mark_in(agenda: Agenda, item: Item) -> str:
    """The attendees' answers are left out, since a change makes them answer anew."""
    times = [item.row[column] for column in ("start_date", "end_date", "all_day", "has_recurrences")]
    people = sorted(str(each["address"]) for each in agenda.attendees(item) if "me" not in each)
    return marks.mark(item.uid, item.calendar.id, texts_of(item), times, people)


async def mark_of(call: Call, item: Item) -> str:
    return await consult(call, lambda agenda: mark_in(agenda, item))


async def adding(
    call: Call, calendar: Calendar, span: Span, texts: Mapping[str, str], then: Callable[[Item, str], object]
) -> Plan:
    """`then` is given the new event and its mark, and gives the result."""
    times = timing.properties(span)
    ref = await writable_ref(call, calendar, await consult(call, Agenda.any_uid, calendar.id))

    async def run() -> object:
        made = await call.send(ref.every("event").place("end").make("event", times | dict(texts)))
        stored = await settled("Calendar", lambda: _stored(call, made.key, calendar.id, span, texts))
        return then(stored, await mark_of(call, stored))

    return Plan(
        "Add an event to a calendar.",
        {LABELS[name]: text for name, text in texts.items()} | {"When": str(span), "Calendar": calendar.path},
        run,
        undo="Undo deletes the event, unless it has been changed.",
        pin={"cal_name": calendar.id} | timing.pinned(span),
        warnings=[SHARED] * calendar.shared,
        protected=calendar.shared,
        subjects=[calendar.subject],
    )


def steps(item: Item, first: Span, texts: Mapping[str, str]) -> dict[str, object]:
    """The properties to set, in order. Calendar refuses each step that would leave the start after the end."""
    old = item.at(item.first).span
    if first == old:
        return dict(texts)
    times = timing.properties(first)
    order = ["end date", "start date"] if first.start >= old.start else ["start date", "end date"]
    return {name: times[name] for name in ["allday event"] * (first.all_day != old.all_day) + order} | dict(texts)


async def change(call: Call, target: Target, first: Span, texts: Mapping[str, str]) -> Item:
    """`first` is the event's new time or, of a series, that of its first occurrence."""
    item = target.event.item
    for name, value in steps(item, first, texts).items():
        await call.send(target.ref.set(name, value))
    return await settled("Calendar", lambda: _stored(call, item.uid, item.calendar.id, first, texts))


async def await_listing(call: Call, event: Occurrence) -> None:
    """The cache of occurrences follows later than the series itself."""

    def listed(agenda: Agenda) -> bool:
        found = agenda.between(event.start, event.start + 1, declined=event.item.status in ("declined", "cancelled"))
        return any((each.id, each.end) == (event.id, event.end) for each in found)

    await settled("Calendar", lambda: consult(call, listed))


async def await_deletion(call: Call, item: Item) -> object:
    await settled("Calendar", lambda: consult(call, lambda agenda: not agenda.with_id(item.uid)))
    return {"id": item.uid, "title": item.title} if call.may_read else {"id": item.uid}


def answer(call: Call, event: Occurrence) -> object:
    return (
        {"id": event.id, "title": event.item.title, **event.span.shown()} if call.may_read else {"id": event.item.uid}
    )


async def _stored(call: Call, uid: str, calendar: str, span: Span, texts: Mapping[str, str]) -> Item | None:
    """The event, once the store has it just so."""
    for item in await consult(call, lambda agenda: agenda.items("i.UUID = ?", uid), calendar):
        stored = texts_of(item) | {"location": item.row["place"]}
        if item.at(item.first).span == span and all(same_text(stored[name], text) for name, text in texts.items()):
            return item
    return None
