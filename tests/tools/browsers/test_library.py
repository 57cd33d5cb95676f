import plistlib
import sqlite3
from contextlib import closing

import pytest

from gateway.settings import Settings
from gateway.simulator.apps.safari import BOOKMARKS, HISTORY, bookmark
from gateway.tools.hiding import is_hidden
from tests.support.events import arrange
from tests.support.privacy import access_denied
from tests.support.tabs import impatient


def test_history_is_newest_first_without_sign_in_codes(agent):
    me = agent("read")
    titles = [visit["title"] for visit in me.ok("apple_safari.history_recent")["items"]]
    assert titles == ["Example Domain", "Sample start page", "Sample recipes"]
    assert len(me.ok("apple_safari.history_recent", query="RECIPES")["items"]) == 1
    assert me.ok("apple_safari.history_recent", query="code=sample")["items"] == []
    for cursor in ("x", "nan:1", "1:" + "9" * 30):
        assert me.error("apple_safari.history_recent", cursor=cursor)["code"] == "invalid_arguments"


def test_history_pages_past_any_number_of_the_gateways_pages(gateway, agent, world):
    with closing(sqlite3.connect(world.home / HISTORY)) as db, db:
        db.execute("INSERT INTO history_items VALUES (9, ?)", [f"{gateway.url}/approvals"])
        visits = [(id, 9 if id % 250 else 1) for id in range(10, 1010)]
        db.executemany("INSERT INTO history_visits VALUES (?, ?, 5.25, 'Sample', NULL)", visits)
    me, seen, cursor = agent("read"), [], None
    for _ in range(2):
        found = me.ok("apple_safari.history_recent", limit=5, cursor=cursor)
        seen, cursor = seen + [visit["id"] for visit in found["items"]], found["next_cursor"]
    assert (seen, cursor) == ([4, 2, 1, 1000, 750, 500, 250], None)


def test_bookmarks_come_with_their_folders_and_the_reading_list_grows(gateway, agent, world):
    saved = plistlib.loads((world.home / BOOKMARKS).read_bytes())
    saved["Children"][1]["Children"].append(bookmark(9, "Approvals", gateway.url))
    (world.home / BOOKMARKS).write_bytes(plistlib.dumps(saved))
    me = agent("read", "protected")
    me.approved("apple_safari.reading_list", url="example.org/later")
    assert [(each["folder"], each["url"]) for each in me.ok("apple_safari.bookmarks")["items"]] == [
        ("Favorites", "https://example.com/"),
        ("Favorites/Cooking", "https://example.org/recipes"),
        ("Reading List", "https://example.org/later"),
        ("Reading List", "https://example.net/article"),
    ]


def test_an_addition_that_cannot_be_seen_is_not_success(agent, world):
    arrange(world, "Safari", ignores_writes=True)
    with impatient():
        answer = agent().ask("apple_safari.reading_list", url="example.org/later").approve()
    assert answer["error"]["code"] == "outcome_unknown"


def test_unreadable_files_never_look_empty(agent, world):
    me = agent("read")
    with access_denied(world.home / "Library/Safari"):
        for action in ("bookmarks", "history_recent"):
            assert me.error(f"apple_safari.{action}")["code"] == "permission_needed"
    (world.home / BOOKMARKS).write_bytes(b"bplist00 cut short")
    assert me.error("apple_safari.bookmarks")["code"] == "failed"


@pytest.mark.parametrize(
    ("url", "hidden"),
    [
        ("https://MAC.example.com./approvals", True),
        ("view-source:https://mac.example.com/", True),
        ("https://example.net/go?to=https%3A%2F%2Fmac.example.com%2F", True),
        ("https://example.net/oauth/done?code=abc", True),
        ("https://example.net/?state=a&code=b", True),
        ("https://example.net/?%63ode=0123456789abcdef", True),
        ("https://example.net/#/done?access_token=a", True),
        ("sample-app://done?code=mgw_0123", True),
        ("https://example.net/shop?code=SAVE10", False),
        ("https://example.net/oauth/docs?response_type=code&zipcode=1&state=CA", False),
        ("", False),
    ],
)
def test_which_addresses_are_hidden(tmp_path, url, hidden):
    assert is_hidden(url, Settings(home=tmp_path, public_url="https://mac.example.com")) is hidden
