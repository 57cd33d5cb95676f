"""Hammerspoon stands still for as long as it waits for an app. The simulator adds those waits up."""

import pytest

from tests.support.desktop import app, change, window
from tests.support.hammerspoon import lua_in


def waited(world):
    return world.read("desktop").get("waited", 0)


def test_an_app_that_has_just_hung_costs_a_list_one_second_and_is_named(agent, world):
    change(world, "Notes", hangs=True)
    found = agent("observe").ok("hs_list_windows")
    assert sorted(each["id"] for each in found["items"]) == [101, 103, 104]
    assert (found["not_responding"], found["partial"], waited(world)) == (["Notes"], True, 1)


def test_other_apps_are_served_without_a_wait_while_the_front_one_is_not_responding(agent, world):
    me = agent()
    change(world, "Safari", hangs=True, beachball=True)
    assert me.ok("hs_move_window", id=102, x=10)["x"] == 10
    assert [each["name"] for each in me.ok("hs_list_apps")["items"] if each["windows"] is None] == ["Safari"]
    assert "Safari is not responding" in me.error("apple_windows.hide_others", name="Notes")["message"]
    assert app(world, "Terminal")["hidden"]
    assert "Safari is not responding" in me.error("apple_windows.minimize_all")["message"]
    assert (window(world, 102)["minimized"], waited(world)) == (True, 0)


@pytest.mark.parametrize("action", ["apple_windows.list_windows", "apple_windows.maximize", "hs_ui_inspect"])
def test_a_hung_app_is_an_error_and_not_an_app_without_windows(agent, world, action):
    change(world, "Safari", hangs=True, beachball=True)
    assert (agent().error(action)["message"], waited(world)) == ("The app is not responding.", 0)


def test_a_window_whose_app_hangs_at_closing_does_not_count_as_closed(agent, world):
    change(world, 101, freezes=True)
    assert agent().ask("apple_windows.close").approve()["error"]["message"] == "The window is still open."


def test_any_other_question_to_a_hung_app_takes_two_seconds_instead_of_six(gateway, world):
    change(world, "Notes", hangs=True)
    assert (lua_in(gateway, "#hs.application.applicationForPID(503):allWindows()"), waited(world)) == (0, 2)
