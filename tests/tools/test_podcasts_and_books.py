import sqlite3
from contextlib import closing

import pytest

from gateway.tools import books, podcasts
from tests.support.privacy import access_denied


def titles(result):
    return [each["title"] for each in result["items"]]


def open_podcasts(world, menu=("Play", "Next")):
    with world.edit("desktop") as desktop:
        items = [{"path": ["Controls", item]} for item in menu]
        items[0]["toggles"] = ["Play", "Pause"]
        desktop["apps"] = [app for app in desktop["apps"] if app["name"] != "Podcasts"]
        desktop["apps"].append({"name": "Podcasts", "bundle_id": "com.apple.podcasts", "pid": 650, "menu": items})


def menu(world):
    return world.read("desktop")["apps"][-1]["menu"]


def test_podcasts_is_driven_through_its_menu(agent, world):
    me = agent("observe", "control")
    open_podcasts(world)
    for action, state, item in [
        ("play", "playing", "Pause"),
        ("play", "playing", "Pause"),
        ("pause", "paused", "Play"),
    ]:
        assert (me.ok(f"apple_podcasts.{action}")["state"], menu(world)[0]["path"][1]) == (state, item)
    me.ok("apple_podcasts.next")
    assert [item["chosen"] for item in menu(world)] == [2, 1]
    status = me.ok("apple_podcasts.now_playing")
    assert (status["state"], status["last_played"]["title"]) == ("paused", "Sample episode one")


def test_podcasts_says_why_it_cannot_be_driven(agent, world):
    me = agent()
    assert me.ok("apple_podcasts.now_playing") == {"state": "not running", "last_played": None}
    assert me.error("apple_podcasts.play")["code"] == "unavailable"
    open_podcasts(world, ["Play"])
    assert me.error("apple_podcasts.next")["code"] == "conflict"
    open_podcasts(world, ["Wiedergabe"])
    assert me.error("apple_podcasts.play")["code"] == "unsupported"


def test_shows_and_episodes_are_listed(agent):
    me = agent("read")
    assert titles(me.ok("apple_podcasts.shows")) == ["Sample History", "Sample Science"]
    first = me.ok("apple_podcasts.episodes", name="science", limit=1)
    rest = me.ok("apple_podcasts.episodes", name="science", cursor=first["next_cursor"])
    assert (titles(first), titles(rest)) == (["Sample episode two"], ["Sample episode one"])
    assert first["items"][0]["published"].startswith("2026-07-0")
    assert titles(me.ok("apple_podcasts.episodes", name=me.ok("apple_podcasts.shows")["items"][0]["id"])) == [
        "Sample pilot"
    ]
    assert me.error("apple_podcasts.episodes", name="Sample")["code"] == "ambiguous"


def test_books_are_listed(agent):
    me = agent("read")
    assert titles(me.ok("apple_books.library")) == ["Sample Atlas", "Sample Manual", "Sample Novel"]
    assert [(each["title"], each["percent_read"]) for each in me.ok("apple_books.reading_now")["items"]] == [
        ("Sample Novel", 42)
    ]
    assert me.ok("apple_books.collections")["items"] == [{"id": "C1", "name": "Sample Shelf", "books": 1}]


def test_without_full_disk_access_the_library_is_an_error_and_not_empty(agent, world):
    with access_denied(world.home / books.FOLDER):
        assert agent().error("apple_books.library")["code"] == "permission_needed"


@pytest.mark.parametrize(
    ("tool", "start"),
    [
        ("apple_books", "itms-books://search?term="),
        ("apple_podcasts", "podcasts://search?term="),
        ("apple_spotify", "spotify:search:"),
    ],
)
def test_a_search_is_shown_in_its_app_and_stays_one_value(agent, world, tool, start):
    agent("control").ok(f"{tool}.search", query="-a b&c=d:/#é")
    assert world.read("opened")[-1]["urls"] == [f"{start}-a%20b%26c%3Dd%3A%2F%23%C3%A9"]


def test_books_is_opened(agent, world):
    agent("control").ok("apple_books.open")
    assert world.read("opened")[-1]["app"] == "com.apple.iBooksX"


def test_episodes_are_read_from_the_library_of_macos_27(agent, world):
    with closing(sqlite3.connect(world.home / podcasts.STORE)) as store:
        store.executescript("""
            ALTER TABLE ZMTEPISODE DROP COLUMN ZDURATION;
            CREATE TABLE ZMTMEDIAENCLOSURE (Z_PK INTEGER PRIMARY KEY, ZEPISODE, ZDURATION);
            INSERT INTO ZMTMEDIAENCLOSURE VALUES (1, 1, 600), (2, 1, 610);
        """)
    assert [each["seconds"] for each in agent().ok("apple_podcasts.episodes", name="science")["items"]] == [None, 610]
