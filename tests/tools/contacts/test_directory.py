import sqlite3
from contextlib import closing

import pytest

from gateway.errors import CallError
from gateway.simulator.apps.contacts import STORE, TOP_STORE
from gateway.tools.call import Call
from gateway.tools.contacts.directory import directory, same_handle
from tests.support.events import sent
from tests.support.privacy import access_denied


def load(me):
    gateway = me.gateway
    return gateway.on_loop(lambda: directory(Call(me.record, gateway.app.mac, gateway.settings)))


def test_handles_have_names_however_they_are_written_and_contacts_is_not_opened(agent, world):
    names = {
        "+12025550101": "Sample Colleague",
        "(202) 555-0101": "Sample Colleague",
        "COLLEAGUE@example.com": "Sample Colleague",
        "+12025550143": "Sample Fiancée",
        "+442079460958": "Sample Fiancée",
        "mailto:fiancee@example.com": "Sample Fiancée",
        "+12025550166": "Example Dental",
        "+13025550101": None,
        "stranger@example.com": None,
        "": None,
    }
    known = load(agent("read"))
    assert {handle: known.name_for(handle) for handle in names} == names
    assert sent(world) == []


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("1-202-555-0101", "+12025550101", True),
        ("1 202 555 0101", "202 555 0101", True),
        ("\u202a+1 (202) 555\u20110101\u202c", "tel:+12025550101", True),
        ("202 555 0101 ext. 12", "+12025550101(smsft)", True),
        ("+44 (0)20 7946 0958", "0044 20 7946 0958", True),
        ("(+44) 20 7946 0958", "011 44 20 7946 0958", True),
        ("06 39 98 12 34", "+33639981234", True),
        ("555 0101", "+12025550101", False),
        ("+442025550101", "+12025550101", False),
        ("50101", "+12025550101", False),
        ("2025550101@example.com", "+12025550101", False),
        ("", "", False),
    ],
)
def test_two_forms_of_a_number_match_and_two_numbers_do_not(one, other, same):
    assert same_handle(one, other) == same_handle(other, one) == same


def test_a_name_gives_one_persons_handles_and_part_of_it_only_with_read(agent):
    known, blind = load(agent("read")), load(agent("protected"))
    assert known.handles_for("colleague") == ["+12025550101", "colleague@example.com"]
    assert known.handles_for("Nobody") == blind.handles_for("colleague") == []
    assert blind.handles_for("sample friend") == ["+12025550102", "friend@example.com"]
    with pytest.raises(CallError, match="More than one"):
        known.handles_for("Sample Namesake")


def test_a_change_shows_at_once_even_while_it_is_in_the_write_ahead_log(agent, world):
    me = agent("read", "write")
    assert load(me).name_for("+12025550177") is None
    me.ok("apple_contacts.create", first_name="Sample", last_name="Newcomer", phone="202 555 0177")
    assert load(me).name_for("+12025550177") == "Sample Newcomer"
    with closing(sqlite3.connect(world.home / STORE, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        load(me)
        db.execute("INSERT INTO ZABCDPHONENUMBER (ZOWNER, ZFULLNUMBER) VALUES (2, '202 555 0177')")
        assert load(me).name_for("+12025550177") == "Sample Friend or Sample Newcomer"


def test_without_access_handles_stay_bare_and_looking_up_a_name_says_why(agent, world):
    with access_denied(world.home / TOP_STORE.parent):
        known = load(agent("read"))
    assert known.name_for("+12025550101") is None
    with pytest.raises(CallError, match="Full Disk Access"):
        known.handles_for("Sample Friend")


def test_an_accounts_store_that_cannot_be_reached_is_not_taken_for_an_empty_one(agent, world):
    looping = world.home / TOP_STORE.parent / "Sources" / "looping"
    looping.symlink_to(looping.name)
    try:
        with pytest.raises(CallError, match="symbolic links"):
            load(agent("read")).handles_for("Sample Friend")
    finally:
        looping.unlink()
