"""Calendar.sqlitedb for simulated calendars, with a cache of occurrences that ends two years each way."""

import os
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

from gateway.simulator import mirror
from gateway.simulator.events.objects import Node
from gateway.workers.epoch import to_apple

STORE = Path("Library/Group Containers/group.com.apple.calendar/Calendar.sqlitedb")

_REACH = timedelta(days=730)
_SCHEMA = """
CREATE TABLE _SqliteDatabaseProperties (key TEXT, value TEXT);
CREATE TABLE Store (ROWID INTEGER PRIMARY KEY, name, disabled, delegated_account_owner_store_id);
CREATE TABLE Calendar (ROWID INTEGER PRIMARY KEY, UUID, title, store_id INTEGER, flags, sharing_status, is_published,
    subcal_url, supported_entity_types);
CREATE TABLE Sharee (owner_id INTEGER);
CREATE TABLE CalendarItem (ROWID INTEGER PRIMARY KEY, UUID TEXT, summary TEXT, description TEXT, start_date REAL,
    end_date REAL, start_tz, all_day, calendar_id INTEGER, location_id INTEGER, orig_item_id INTEGER DEFAULT 0,
    orig_date REAL, has_recurrences, status, availability, url, conference_url, calendar_scale, organizer_id INTEGER,
    self_attendee_id INTEGER, hidden INTEGER DEFAULT 0, phantom_master DEFAULT 0, entity_type DEFAULT 2);
CREATE TABLE Location (ROWID INTEGER PRIMARY KEY, title, address);
CREATE TABLE Participant (ROWID INTEGER PRIMARY KEY, owner_id INTEGER, identity_id INTEGER, email, phone_number,
    status, is_self);
CREATE TABLE Identity (display_name, address);
CREATE TABLE Recurrence (owner_id INTEGER, frequency, interval, week_start, count, end_date, specifier,
    by_month_months);
CREATE TABLE ExceptionDate (owner_id INTEGER, date REAL);
CREATE TABLE OccurrenceCache (day REAL, event_id INTEGER, occurrence_date REAL, occurrence_start_date REAL);
CREATE INDEX by_time ON CalendarItem (hidden, end_date, start_date);
CREATE INDEX by_uuid ON CalendarItem (UUID);
CREATE INDEX by_series ON CalendarItem (orig_item_id);
CREATE INDEX by_event ON Participant (owner_id);
CREATE INDEX rule_by_event ON Recurrence (owner_id);
CREATE INDEX exception_by_event ON ExceptionDate (owner_id);
CREATE INDEX by_day ON OccurrenceCache (day, event_id, occurrence_date);
"""
_SPECIFIERS = {"BYDAY": "D", "BYMONTHDAY": "M", "BYMONTH": "O", "BYSETPOS": "S", "BYWEEKNO": "W"}


def store_image(calendars: list[Node]) -> bytes:
    return mirror.image(_SCHEMA, _rows(calendars))


def _rows(calendars: list[Node]) -> mirror.Rows:
    now = datetime.now(UTC)
    reach = {"Start": to_apple((now - _REACH).timestamp()), "End": to_apple((now + _REACH).timestamp())}
    for name, value in (reach | {"TimeZone": _zone_here()}).items():
        yield "_SqliteDatabaseProperties", {"key": f"OccurrenceCache{name}", "value": value}
    for key, calendar in enumerate(calendars, 1):
        yield "Store", {"ROWID": key, "name": calendar["account"]}
        flags = {"flags": 0 if calendar["writable"] else 5, "sharing_status": int(calendar["shared"])}
        yield "Calendar", {"ROWID": key, "UUID": f"CALENDAR-{key}", "title": calendar["name"], "store_id": key} | flags
        events = calendar.children("event")
        detached = [each["detached"] for each in events if each["detached"]]
        for event in events:
            yield from _event(event, key)
            moved = [start for series, start in detached if series == _key(event)]
            yield from _cache(event, {*event["excluded"], *moved}, now)


def _zone_here() -> str:
    named = os.environ.get("TZ", "")
    return named if "/" in named else f"GMT{datetime.now().astimezone():%z}"


def _key(event: Node) -> int:
    return int(event["id"].rpartition("-")[2])


def _floats(event: Node) -> bool:
    return bool(event["allday event"] or event["zone"] == "_float")


def _stored(event: Node, moment: datetime) -> float:
    return to_apple((moment.replace(tzinfo=UTC) if _floats(event) else moment).timestamp())


def _event(event: Node, calendar: int) -> mirror.Rows:
    key = _key(event)
    row = {
        "ROWID": key,
        "UUID": event["id"],
        "summary": event["summary"],
        "description": event["description"] or None,
        "url": event["url"],
        "start_date": _stored(event, event["start date"]),
        "end_date": _stored(event, event["end date"]),
        "start_tz": "_float" if _floats(event) else event["zone"] or _zone_here(),
        "all_day": event["allday event"],
        "calendar_id": calendar,
        "location_id": key if event["location"] else 0,
        "has_recurrences": bool(event["recurrence"]),
        "status": ["none", "confirmed", "tentative", "cancelled"].index(event["status"]),
        "availability": event["availability"],
        "calendar_scale": event["scale"],
        "self_attendee_id": key * 100 if event["answer"] else 0,
    }
    if event["detached"]:
        row |= {"orig_item_id": event["detached"][0], "orig_date": _stored(event, event["detached"][1])}
    yield "CalendarItem", row
    if event["location"]:
        yield "Location", {"ROWID": key, "title": event["location"]}
    if event["answer"]:
        status = ["unknown", "accepted", "declined", "tentative"].index(event["answer"])
        yield "Participant", {"ROWID": key * 100, "owner_id": key, "email": "owner@example.com", "status": status}
    for number, person in enumerate(event.children("attendee"), key * 100 + 1):
        yield (
            "Identity",
            {"ROWID": number, "display_name": person["display name"], "address": f"mailto:{person['email']}"},
        )
        yield "Participant", {"ROWID": number, "owner_id": key, "identity_id": number, "status": 1}
    for moment in event["excluded"]:
        yield "ExceptionDate", {"owner_id": key, "date": _stored(event, moment)}
    if event["recurrence"]:
        yield "Recurrence", {"owner_id": key} | _rule(event["recurrence"])


def _rule(text: str) -> dict[str, object]:
    parts = dict(part.split("=") for part in text.split(";"))
    if "BYDAY" in parts:
        parts["BYDAY"] = ",".join(day.rjust(3, "0") for day in parts["BYDAY"].split(","))
    return {
        "frequency": 1 + ["DAILY", "WEEKLY", "MONTHLY", "YEARLY"].index(parts["FREQ"]),
        "interval": int(parts.get("INTERVAL", 1)),
        "week_start": 7 if parts.get("WKST") == "SU" else 1,
        "count": int(parts.get("COUNT", 0)),
        "end_date": to_apple(datetime.fromisoformat(parts["UNTIL"]).timestamp()) if "UNTIL" in parts else None,
        "specifier": ";".join(f"{key}={parts[name]}" for name, key in _SPECIFIERS.items() if name in parts) or None,
    }


def _cache(event: Node, skipped: set[datetime], now: datetime) -> mirror.Rows:
    """A row for each day of each occurrence, of single events too, but none for what was declined."""
    if event["answer"] == "declined":
        return
    first, length = event["start date"], event["end date"] - event["start date"]
    if not _floats(event) and event["zone"]:
        first = first.astimezone(ZoneInfo(event["zone"]))
    low, high = (edge if first.tzinfo else edge.replace(tzinfo=None) for edge in (now - _REACH, now + _REACH))
    for each in rrulestr(event["recurrence"], dtstart=first).between(low, high) if event["recurrence"] else [first]:
        start = each.astimezone().replace(tzinfo=None) if each.tzinfo else each
        if start in skipped or not low <= each <= high:
            continue
        day, began = datetime.combine(start.date(), time()), to_apple(each.timestamp())
        while day <= start or day < start + length:
            midnight = to_apple(day.timestamp())
            times = {"occurrence_date": max(began, midnight), "occurrence_start_date": began if day > start else None}
            yield "OccurrenceCache", {"day": midnight, "event_id": _key(event)} | times
            day += timedelta(days=1)
