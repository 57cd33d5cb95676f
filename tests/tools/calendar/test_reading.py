import sqlite3
from contextlib import closing
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from gateway import clock
from gateway.simulator.apps.calendar import attendee, calendar, event, furnish
from gateway.simulator.calendar_store import STORE
from gateway.tools.dates import today
from tests.support.events import sent
from tests.support.privacy import access_denied
from tests.support.zones import time_zone

ZONES = ["America/Los_Angeles", "Europe/Berlin", "Asia/Kolkata", "Pacific/Auckland"]
YEAR = today().year + 1
at = datetime.fromisoformat


def day(offset):
    return str(today() + timedelta(days=offset))


def titles(result):
    return [item["title"] for item in result["items"]]


def everything(me, start, end, limit=200, **more):
    found, cursor = [], None
    while True:
        result = me.ok("apple_calendar.events", start=start, end=end, limit=limit, cursor=cursor, **more)
        found += result["items"]
        if not (cursor := result["next_cursor"]):
            return found


def alter(world, statement):
    with closing(sqlite3.connect(world.home / STORE, isolation_level=None)) as db:
        db.executescript(statement)


@pytest.fixture
def me(agent):
    return agent("read")


def test_calendars_say_whether_they_are_shared_or_read_only(me):
    listed = {each["name"]: (each["shared"], each["read_only"]) for each in me.ok("apple_calendar.list")["items"]}
    plain = False, False
    assert listed == {"Calendar": plain, "Work": plain, "Family": (True, False), "Birthdays": (False, True)}


def test_days_list_their_events_once_and_without_apple_events(me, world):
    review, meeting = me.ok("apple_calendar.today")["items"]
    assert (review["title"], review["repeats"], review["start"][:16]) == ("Weekly review", True, f"{day(0)}T09:00")
    assert (meeting["location"], meeting["notes"]) == ("Room 1", "Bring the sample figures.")
    assert meeting["attendees"] == [
        {"name": "Sample Colleague", "address": "colleague@example.com", "status": "accepted"}
    ]
    assert titles(me.ok("apple_calendar.tomorrow")) == ["Dentist"]
    assert titles(me.ok("apple_calendar.week", cal_name="icloud/calendar")) == ["Dentist", "Lunch", "Sample trip"]
    assert titles(me.ok("apple_calendar.date_events", date=day(5))) == ["Sample trip"]
    assert titles(me.ok("apple_calendar.date_events", date=day(6))) == []
    assert sent(world) == []


def test_declined_and_cancelled_events_are_shown_only_on_request(me):
    found = everything(me, "tomorrow", "tomorrow", declined=True)
    assert [each.get("status") for each in found] == ["declined", "cancelled", None]


@pytest.mark.parametrize("cache", ["", "DELETE FROM OccurrenceCache"])
def test_a_deleted_occurrence_is_gone_and_a_moved_one_is_at_its_new_time(me, world, cache):
    alter(world, cache)
    starts = [each["start"][:16] for each in everything(me, day(2), day(21), cal_name="Work")]
    assert starts == [f"{day(8)}T11:00", f"{day(21)}T09:00"]


def test_pages_of_any_size_give_each_event_once_across_the_end_of_the_cache(me):
    for start, end in ((day(-3), day(22)), (day(700), day(780))):
        whole = everything(me, start, end)
        assert len({each["id"] for each in whole}) == len(whole) > 8
        assert everything(me, start, end, limit=1) == everything(me, start, end, limit=3) == whole


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("year", [YEAR, YEAR + 10])
def test_times_hold_in_any_zone_and_across_daylight_saving(me, world, zone, year):
    york = ZoneInfo("America/New_York")
    with time_zone(zone):
        call = event(1, "Call", at("2020-01-01T09:00").replace(tzinfo=york), zone=york.key, recurrence="FREQ=MONTHLY")
        run = event(2, "Run", at("2020-01-01T07:00"), zone="_float", recurrence="FREQ=MONTHLY")
        fair = event(3, "Fair", at("2020-03-31"), 48, allday_event=True, recurrence="FREQ=YEARLY")
        leave = event(4, "Leave", at(f"{year}-03-01"), 24 * 40, allday_event=True)
        night = event(5, "Night", at(f"{year}-03-31T22:00"), 4, zone="_float")
        furnish(world, [calendar("Calendar", call, run, fair, leave, night)])
        found = everything(me, f"{year}-02-27", f"{year}-04-03")
        times = {
            name: [(e["start"], e["end"]) for e in found if e["title"] == name] for name in titles({"items": found})
        }
        assert [at(start) for start, _ in times["Call"]] == [datetime(year, m, 1, 9, tzinfo=york) for m in (3, 4)]
        assert [start for start, _ in times["Run"]] == [clock.iso(at(f"{year}-0{m}-01T07:00")) for m in (3, 4)]
        assert times["Fair"] == [(f"{year}-03-31", f"{year}-04-01")]
        assert times["Leave"] == [(f"{year}-03-01", f"{year}-04-09")]
        for which, expected in {"03-30": set(), "04-01": {"Fair", "Night"}, "04-02": set()}.items():
            listed = titles(me.ok("apple_calendar.date_events", date=f"{year}-{which}"))
            assert set(listed) - {"Call", "Run"} == expected | {"Leave"}


def test_the_rules_give_what_the_cache_gives(me, world):
    rules = {
        "2019-01-07": "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU;WKST=SU",
        "2019-01-14": "FREQ=WEEKLY;INTERVAL=3;BYDAY=MO,SU",
        "2019-01-31": "FREQ=MONTHLY",
        "2019-01-25": "FREQ=MONTHLY;INTERVAL=5;BYDAY=-1FR",
        "2019-02-28": "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
        "2019-06-16": "FREQ=YEARLY;BYMONTH=6;BYDAY=+3SU",
        "2019-03-01": "FREQ=DAILY;INTERVAL=45",
        f"{YEAR}-01-02": "FREQ=DAILY;COUNT=3",
        f"{YEAR}-02-01": f"FREQ=DAILY;UNTIL={YEAR}0203T110000Z",
    }
    with time_zone("Europe/Berlin"):
        events = [
            event(number, rule, at(f"{first}T12:00"), zone="Europe/Berlin", recurrence=rule)
            for number, (first, rule) in enumerate(rules.items(), 1)
        ]
        furnish(world, [calendar("Calendar", *events)])
        cached = everything(me, f"{YEAR - 1}-01-01", f"{YEAR}-11-30")
        alter(world, "DELETE FROM _SqliteDatabaseProperties")
        assert everything(me, f"{YEAR - 1}-01-01", f"{YEAR}-11-30") == cached
    assert {each["title"] for each in cached} == set(rules.values())


def test_a_birthday_without_a_year_and_a_fixed_offset_are_understood(me, world):
    birthday = event(1, "Birthday", at("1604-05-06"), 24, allday_event=True, recurrence="FREQ=YEARLY")
    fixed = event(2, "Fixed", at("2020-05-06T12:00+02:00"), recurrence="FREQ=YEARLY")
    furnish(world, [calendar("Calendar", birthday, fixed)])
    alter(world, "UPDATE CalendarItem SET start_tz = 'GMT+0200' WHERE ROWID = 2")
    found = {each["title"]: each["start"] for each in everything(me, "2090-01-01", "2090-12-31")}
    assert (found["Birthday"], at(found["Fixed"])) == ("2090-05-06", at("2090-05-06T12:00+02:00"))


@pytest.mark.parametrize("odd", [{"scale": "chinese"}, {"recurrence": "FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO"}])
def test_a_rule_that_is_not_understood_makes_a_far_list_partial_and_free_time_unknown(me, world, odd):
    furnish(
        world, [calendar("Calendar", event(1, "Odd", at("2020-05-11T12:00"), **{"recurrence": "FREQ=YEARLY"} | odd))]
    )
    near = me.ok("apple_calendar.events", start=f"{YEAR}-05-01", end=f"{YEAR}-05-31", declined=True)
    far = me.ok("apple_calendar.events", start="2090-05-01", end="2090-05-31")
    assert (titles(near), near["partial"]) == (["Odd"], False)
    assert me.ok("apple_calendar.get", id=near["items"][0]["id"]) == near["items"][0]
    assert (far["items"], far["partial"], far["unexpanded"][0]["title"]) == ([], True, "Odd")
    assert me.error("apple_calendar.free_slots", start="2090-05-01")["code"] == "unsupported"


def test_a_cache_from_another_zone_is_not_trusted(me, world):
    with time_zone("Asia/Tokyo"):
        run = event(1, "Run", at("2020-01-01T07:00"), zone="_float", recurrence="FREQ=WEEKLY")
        furnish(world, [calendar("Calendar", run)])
    with time_zone("Europe/Berlin"):
        assert [each["start"][11:16] for each in me.ok("apple_calendar.week")["items"]] == ["07:00"]


def test_search_finds_titles_places_and_notes_and_get_gives_the_whole(me, world):
    guests = [attendee(f"Guest {n}", f"guest{n}@example.com") for n in range(30)]
    long = event(1, "ÉTÉ 100%", at("2020-01-01T09:00"), 1, *guests, description="x" * 400 + " needle", location="Café")
    furnish(world, [calendar("Calendar", long, event(2, "1000 things", at("2021-01-01T09:00")))])
    for query in ("été", "0%", "NEEDLE", "CAFE\u0301"):
        (found,) = me.ok("apple_calendar.search", query=query)["items"]
    assert titles(me.ok("apple_calendar.search", query="100")) == ["1000 things", "ÉTÉ 100%"]
    assert me.error("apple_calendar.search", query="\0")["code"] == "invalid_arguments"
    whole = me.ok("apple_calendar.get", id=found["id"])
    assert (found["shortened"], whole["notes"][-6:], len(whole["attendees"])) == (True, "needle", 30)


def test_each_listed_id_reads_back_as_that_occurrence(me):
    for each in everything(me, day(-8), day(22)) + everything(me, day(2000), day(2007)):
        assert me.ok("apple_calendar.get", id=each["id"]) == each
    for wrong in (each["id"] + "9" * 20, each["id"][:-1] + "1", "nothing"):
        assert me.error("apple_calendar.get", id=wrong)["code"] == "not_found"


def gaps(me, **arguments):
    return [
        (each["start"][11:16], each["end"][11:16]) for each in me.ok("apple_calendar.free_slots", **arguments)["items"]
    ]


def test_free_slots_leave_out_only_what_takes_time(me, world):
    assert gaps(me, start="tomorrow") == [("09:00", "15:00"), ("16:00", "17:00")]
    assert gaps(me, start="tomorrow", duration=2, to_hour=20) == [("09:00", "15:00"), ("16:00", "20:00")]
    assert gaps(me, start=f"{day(2)} 18:00", end=f"{day(2)} 21:15") == [("18:00", "19:00")]
    assert me.ok("apple_calendar.free_slots", start=day(4))["items"][0]["all_day_events"] == ["Sample trip"]
    events = [
        event(1, "Overnight", at("2090-01-01T22:00"), 12),
        event(2, "Long", at("2090-01-02T12:00"), 3),
        event(3, "Inside", at("2090-01-02T13:00")),
        event(4, "Marked free", at("2090-01-02T16:00"), availability=1),
        event(5, "Away", at("2090-01-03"), 24, allday_event=True, availability=3),
    ]
    furnish(world, [calendar("Calendar", *events)])
    assert gaps(me, start="2090-01-02", end="2090-01-03") == [("10:00", "12:00"), ("15:00", "17:00")]


def test_free_time_is_not_in_the_past_and_a_short_day_is_short(me, world, monkeypatch):
    with time_zone("Europe/Berlin"):
        furnish(world, [calendar("Calendar")])
        (gap,) = me.ok("apple_calendar.free_slots", start="2040-03-25", from_hour=0, to_hour=6)["items"]
        assert (date(2040, 3, 25).isoweekday(), gap["minutes"]) == (7, 300)
        monkeypatch.setattr(clock, "now", at(f"{day(0)}T12:29:30").timestamp)
        assert gaps(me, start="today") == [("12:30", "17:00")]


@pytest.mark.parametrize(
    ("action", "arguments", "said"),
    [
        ("date_events", {"date": "03/04/2027"}, "ambiguous"),
        ("events", {"start": "tomorrow", "end": "yesterday"}, "not after"),
        ("events", {"start": "1900-01-01", "end": "9000-01-01"}, "longer than"),
        ("today", {"cursor": "9" * 30 + ":1"}, "cursor"),
        ("today", {"cal_name": "Nowhere"}, "No calendar"),
        ("search", {"query": " "}, "words"),
        ("free_slots", {"start": "today", "from_hour": 18}, "to_hour"),
    ],
)
def test_bad_requests_name_their_cause(me, action, arguments, said):
    assert said in me.error(f"apple_calendar.{action}", **arguments)["message"]


def test_a_store_that_cannot_be_read_is_never_an_empty_day(me, world):
    with access_denied(world.home / STORE.parent):
        assert "Full Disk Access" in me.error("apple_calendar.today")["hint"]
    alter(world, "ALTER TABLE CalendarItem RENAME COLUMN summary TO title")
    assert "not laid out" in me.error("apple_calendar.today")["message"]
