from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.events import editing
from tests.support.notes import note_titles


def create(agent):
    return agent.call("apple_notes.create", title="Twice")


def test_a_write_sent_twice_at_once_or_in_a_row_is_made_once(agent):
    me = agent()
    with ThreadPoolExecutor(4) as pool:
        answers = [*pool.map(create, [me] * 4)]
    me.ok("apple_notes.count")
    answers.append(create(me))
    assert sorted(answer.get("duplicate", False) for answer in answers) == [False, True, True, True, True]
    assert all(answer["result"] == answers[0]["result"] for answer in answers)
    assert note_titles(me).count("Twice") == 1


@pytest.mark.parametrize(
    "between", ["eleven seconds", "its own change", "another's change in the app", "another agent"]
)
def test_a_repeat_that_may_be_meant_is_made(agent, skip_ahead, between):
    me = agent()
    create(me)
    if between == "eleven seconds":
        skip_ahead(11)
    elif between == "its own change":
        me.ok("apple_volume.mute")
    elif between == "another agent":
        me = agent()
    else:
        agent().ok("apple_notes.create", title="Other")
    assert "duplicate" not in create(me)
    assert note_titles(me).count("Twice") == 2


def test_a_write_on_whatever_is_current_follows_it(agent, world):
    me = agent()
    first = me.ok("apple_music.love")["title"]
    with editing(world, "Music") as music:
        music["place"] = 1
    assert me.ok("apple_music.love")["title"] != first


def test_a_control_such_as_raising_the_volume_is_never_a_duplicate(agent):
    me = agent()
    assert me.ok("apple_volume.up")["volume"] + 10 == me.ok("apple_volume.up")["volume"]
