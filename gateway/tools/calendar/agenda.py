"""Events in Calendar's store: by time, by text and by id. It all runs in the reader's thread."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from gateway import clock
from gateway.errors import CallError
from gateway.tools.calendar.calendars import STORE, read_calendars
from gateway.tools.calendar.items import ANSWERS, DAY, Item, Occurrence, local, zone_named
from gateway.tools.calendar.repeats import Series, UnknownRule
from gateway.tools.call import Call
from gateway.tools.containers import choose, reachable
from gateway.tools.lists import exactly_one, fold, pick
from gateway.tools.words import Words, comparable
from gateway.workers.epoch import from_apple, to_apple

MOMENT = r"-[0-9]{1,10}|[0-9]{1,11}|(?:1[0-9]|2[0-4])[0-9]{10}"
"""Unix time in an id or a cursor, within the years that `datetime` holds."""

_FROM = "CalendarItem i LEFT JOIN Location l ON l.ROWID = i.location_id"
_COLUMNS = """
i.ROWID AS key, i.UUID, summary, description, start_date, end_date, start_tz, all_day, i.calendar_id, orig_item_id,
has_recurrences, i.status, availability, url, conference_url, calendar_scale, l.title AS place, l.address,
(SELECT status FROM Participant WHERE ROWID = i.self_attendee_id) AS answer
"""
_REPEATS = "has_recurrences AND coalesce(orig_item_id, 0) <= 0"
_CACHED = """
SELECT DISTINCT event_id, coalesce(occurrence_start_date, occurrence_date) FROM OccurrenceCache
JOIN CalendarItem ON CalendarItem.ROWID = event_id WHERE day > ? AND day < ? AND has_recurrences
"""
_PEOPLE = """
SELECT display_name, coalesce(email, phone_number, address), p.status, p.ROWID IS i.self_attendee_id OR is_self,
    p.ROWID IS i.organizer_id
FROM CalendarItem i JOIN Participant p ON p.owner_id = i.ROWID LEFT JOIN Identity ON Identity.ROWID = identity_id
WHERE i.ROWID = ? ORDER BY p.ROWID IS i.organizer_id, p.ROWID
"""


async def consult[T](call: Call, reader: Callable[[Agenda], T], cal_name: str | None = None) -> T:
    return await call.query(call.mac.home / STORE, lambda db: reader(Agenda(call, db, cal_name)))


class Agenda:
    """One snapshot of the store, with the calendars within the agent's limit, or the one that is named."""

    def __init__(self, call: Call, db: sqlite3.Connection, cal_name: str | None) -> None:
        self._call, self._db = call, db
        self.calendars = reachable(call, "calendar", read_calendars(db))
        if cal_name is not None:
            self.calendars = [choose(call, "calendar", cal_name, self.calendars)]
        self._by_key = {each.key: each for each in self.calendars}
        keys = ", ".join(map(str, self._by_key))
        self._visible = f"+i.calendar_id IN ({keys}) AND entity_type = 2 AND phantom_master IS NOT 1"
        self.unexpanded: dict[int, Item] = {}
        """The series that may have more occurrences than were found."""

    def between(self, start: float, end: float, *, declined: bool = False) -> list[Occurrence]:
        """All that touches a range, in order. `declined` adds declined and cancelled events."""
        # A floating time is stored up to 14 hours away from the moment that it means here.
        bounds = to_apple(start) - DAY, to_apple(end) + DAY
        where = f"(hidden = 0 OR hidden IS NULL) AND end_date > ? AND start_date < ? AND ({_REPEATS}) IS NOT 1"
        found = [item.at(item.first) for item in self.items(where, *bounds)]
        # Calendar can leave declined events out of its cache.
        if not declined and self._cache_covers(start, end):
            found += self._cached(start, end)
        else:
            found += self._expanded(start, end)
        wanted = (each for each in found if declined or each.item.status not in ("declined", "cancelled"))
        return sorted((each for each in wanted if each.touches(start, end)), key=lambda each: each.order)

    def onward(self, start: float, end: float, after: tuple[int, int] | None, declined: bool) -> Iterator[Occurrence]:
        """Like `between`, but in growing steps, so that the first page of a long range costs little."""
        start, step = max(start, after[0]) if after else start, DAY
        while start < end:
            for each in self.between(start, min(start + step, end), declined=declined):
                if after is None or each.order > after:
                    after = each.order
                    yield each
            start, step = start + step, min(step * 3, 400 * DAY)

    def matching(self, words: Words) -> list[int]:
        """The keys of the events with these words in their title, notes or place. Latest first."""
        values: dict[str, object] = {}
        tests = [
            f"({sieve('summary')} OR {sieve('description')} OR location_id IN"
            f" (SELECT ROWID FROM Location WHERE {sieve('title')} OR {sieve('address')}))"
            for sieve in words.sieves(values, long=True)
        ]
        texts = "" if words.sieves_suffice else ", summary, description, l.title, l.address"
        where = " AND ".join([*tests, "hidden IS NOT 1", self._visible])
        rows = self._db.execute(f"SELECT i.ROWID{texts} FROM {_FROM} WHERE {where} ORDER BY start_date DESC, 1", values)
        return [row[0] for row in rows if not texts or words.match(*filter(None, row[1:]))]

    def items(self, where: str, *values: object) -> list[Item]:
        query = f"SELECT {_COLUMNS} FROM {_FROM} WHERE {where} AND hidden IS NOT 1 AND {self._visible}"
        return [Item(row, self._by_key[row["calendar_id"]]) for row in self._db.execute(query, values)]

    def keyed(self, keys: list[int]) -> list[Item]:
        return self.items("i.ROWID IN (SELECT value FROM json_each(?))", str(keys))

    def series(self, item: Item) -> Series:
        return Series(self._db, item)

    def upcoming(self, item: Item) -> Occurrence:
        """The occurrence that stands for a series: the next one or, if there is none, the first."""
        if item.repeats:
            now = clock.now()
            try:
                coming = next(self.series(item).between(now, now + 3000 * DAY), None)
            except UnknownRule:
                coming = min(self._cached(now, now + 400 * DAY, {item.key}), key=lambda e: e.order, default=None)
            if coming and coming.end > now:
                return coming
        return item.at(item.first)

    def with_id(self, id: str) -> Occurrence | None:
        uid, _, start = id.partition("/")
        for item in self.items("i.UUID = ?", uid):
            if not start:
                return self.upcoming(item)
            if item.repeats and re.fullmatch(MOMENT, start):
                moment = int(start)
                found = [*self._cached(moment, moment + 1, {item.key}), item.at(item.first)]
                with suppress(UnknownRule):
                    found[-1:] = self.series(item).between(moment, moment + 1)
                return next((each for each in found if each.id == id), None)
        return None

    def resolve(self, title: str | None, id: str | None) -> Occurrence:
        """The one event that is meant. A title that several have is an error, never the first of them."""
        wanted = exactly_one(title=title, id=id)
        if title is None:
            if found := self.with_id(wanted):
                return found
            raise CallError("not_found", "No event has that id.", "It may have been moved or deleted. List them again.")
        key = comparable(title)
        self._db.create_function("holds", 1, lambda summary: key in comparable(summary or ""))
        items = self.items("holds(summary)")
        series = {(item.key, fold(item.title)) for item in items}
        items = [item for item in items if (item.row["orig_item_id"], fold(item.title)) not in series]
        try:
            return self.upcoming(
                pick(self._call, "event", title, items, lambda item: item.title, lambda item: item.uid)
            )
        except CallError as error:
            if error.code == "ambiguous":
                latest = map(self.upcoming, sorted(items, key=lambda item: -item.row["start_date"])[:10])
                error.private = "The latest: " + "; ".join(
                    f"{e.item.title[:80]!r}, {e.span} (id {e.id})" for e in latest
                )
            raise

    def attendees(self, item: Item) -> list[dict[str, object]]:
        """The organizer has a row of their own, and often one as an attendee too."""
        people: dict[str, dict[str, object]] = {}
        for name, address, status, me, organizer in self._db.execute(_PEOPLE, [item.key]):
            address = re.sub(r"^(?:mailto|tel):", "", address or "", flags=re.IGNORECASE)
            person = {"name": name, "address": address, "status": ANSWERS.get(status, "unanswered")}
            marks = {mark: True for mark, applies in (("me", me), ("organizer", organizer)) if applies}
            people.setdefault(fold(address or name or ""), person).update(marks)
        return list(people.values())

    def any_uid(self) -> str | None:
        """Of an event in the calendar that scripts can see."""
        where = f"{self._visible} AND hidden IS NOT 1 AND coalesce(orig_item_id, 0) <= 0"
        row = self._db.execute(f"SELECT UUID FROM CalendarItem i WHERE {where} LIMIT 1").fetchone()
        return str(row[0]) if row else None

    def _cached(self, start: float, end: float, only: set[int] | None = None) -> list[Occurrence]:
        rows = self._db.execute(_CACHED, [to_apple(start) - 2 * DAY, to_apple(end) + DAY]).fetchall()
        items = {item.key: item for item in self.keyed([*(only or {key for key, _ in rows})]) if item.repeats}
        found = (items[key].cached_at(stored) for key, stored in rows if key in items)
        return list({each.order: each for each in found}.values())

    def _expanded(self, start: float, end: float) -> list[Occurrence]:
        found: list[Occurrence] = []
        unknown = {}
        for series in self._all_series:
            try:
                found += list(series.between(start, end))
            except UnknownRule:
                unknown[series.item.key] = series.item
        if not self._cache_covers(start, end):
            self.unexpanded |= unknown
        return found + self._cached(start, end, set(unknown)) if unknown else found

    @cached_property
    def _all_series(self) -> list[Series]:
        return [self.series(item) for item in self.items(_REPEATS)]

    def _cache_covers(self, start: float, end: float) -> bool:
        first, last = self._cache_reach
        return first + 2 * DAY <= start and end <= last - 2 * DAY

    @cached_property
    def _cache_reach(self) -> tuple[float, float]:
        """None of it, if the cache is empty or was built in another time zone."""
        said = dict(self._db.execute("SELECT key, value FROM _SqliteDatabaseProperties").fetchall())
        zone, now = zone_named(said.get("OccurrenceCacheTimeZone")), clock.now()
        here = zone and datetime.fromtimestamp(now, zone).utcoffset() == local(now).utcoffset()
        with suppress(KeyError, TypeError, ValueError):
            if here and self._db.execute("SELECT 1 FROM OccurrenceCache LIMIT 1").fetchone():
                return from_apple(float(said["OccurrenceCacheStart"])), from_apple(float(said["OccurrenceCacheEnd"]))
        return 0, 0
