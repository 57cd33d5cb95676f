import time
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway import clock
from gateway.errors import CallError
from gateway.tools.arguments import Signature
from gateway.tools.dates import Day, DayOrMoment, Moment


def handler(call, when: DayOrMoment | None = None, day: Day | None = None, moment: Moment | None = None): ...


SIGNATURE = Signature(handler)


@pytest.fixture(autouse=True)
def _late_on_13_march_in_new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        patch.setattr(clock, "now", datetime(2027, 3, 14, 4, 30, tzinfo=UTC).timestamp)
        time.tzset()
        yield
    time.tzset()


def read(typed, kind="when"):
    return SIGNATURE.validate({kind: typed})[kind]


SPELLINGS = {
    "2027-03-04": "2027-03-04|20270304|2027/3/4|2027-W09-4| 4 March 2027 |MAR. 4th, 2027"
    "|Thu, 04-Mar-2027|4th of march 2027",
    "2027-03-04T15:30:00-05:00": "2027-03-04T15:30|2027-03-04 15:30:00|20270304T153000|2027-03-04t20:30:00.000Z"
    "|2027-03-04T21:30+01|2027-03-05T02:00+0530|Thursday, March 4, 2027 at 3:30\u202fPM|Thu, 4 Mar 2027 20:30:00 GMT",
    "2027-12-25": "25/12/2027|12/25/2027|25.12.2027",
    "2027-03-13": "today|TODAY",
    "2027-03-12T00:00:00-05:00": "Yesterday 12am|2027-03-11T24:00",
    "2027-03-14T12:00:00-04:00": "tomorrow at noon|Tomorrow 12:00|12 p.m. tomorrow|2027-03-14T12",
    "2027-03-13T23:30:00-05:00": "now",
    "2027-11-07T01:30:00-05:00": "2027-11-07T06:30Z",
}


@pytest.mark.parametrize(("typed", "pin"), [(typed, pin) for pin, all in SPELLINGS.items() for typed in all.split("|")])
def test_each_spelling_gives_the_same_pinned_value(typed, pin):
    assert (read(typed).pin, read(typed).has_time) == (pin, "T" in pin)
    assert read(pin) == read(typed)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("03/04/2027", "ambiguous. Write 2027-03-04 or 2027-04-03"),
        ("3.4.2027 10:00", "ambiguous"),
        ("03/04/27", "four-digit year"),
        ("March 4", "four-digit year"),
        (" ", "whole date"),
        ("2027-02-29", "no such date"),
        ("4 Smarch 2027", "smarch"),
        ("Friday 4 March 2027", "is a Thursday"),
        ("0001-01-01", "year should be"),
        ("tomorrow 3", "Write the time"),
        ("tomorrow 15:00 PST", "offset"),
        ("today 24:01", "no such time"),
        ("today 13pm", "1 to 12"),
        ("tomorrow 2:30", "skip that time.*03:30:00-04:00"),
        ("2027-11-07T01:30", "twice. Write 2027-11-07T01:30:00-04:00 or 2027-11-07T01:30:00-05:00"),
        (20270304, "as text"),
    ],
)
def test_a_date_that_is_unclear_or_impossible_is_refused_with_its_cause(typed, cause):
    with pytest.raises(CallError, match=cause):
        read(typed)


def test_a_day_ends_at_the_next_midnight_even_when_it_is_short():
    day = read("tomorrow", "day")
    assert (day.end - day.start).total_seconds() == 23 * 3600
    assert day.local.isoformat() == "2027-03-14T00:00:00"


def test_days_and_moments_are_not_taken_for_each_other():
    assert read("2027-03-04T00:00:00", "day").pin == "2027-03-04"
    with pytest.raises(CallError, match="without a time"):
        read("2027-03-04T00:00Z", "day")
    with pytest.raises(CallError, match="needs a time"):
        read("today", "moment")


def test_dates_are_listed_as_plain_strings():
    assert list(SIGNATURE.properties.values()) == [{"type": "string"}] * 3


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(0, 2**32))
def test_any_time_that_the_gateway_prints_is_read_back_exactly(timestamp):
    assert read(clock.iso(timestamp)).start.timestamp() == timestamp
