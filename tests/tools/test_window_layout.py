"""`hs_list_windows` and `hs_window_layout`."""

import pytest


def frame(world, id):
    found = next(each for each in world.read("desktop")["windows"] if each["id"] == id)["frame"]
    return found["x"], found["y"], found["w"], found["h"]


def test_windows_are_listed_with_titles_only_for_an_agent_that_may_read(agent):
    (terminal,) = agent("observe").ok("hs_list_windows", app="TERM")["items"]
    assert {"id": 103, "app": "Terminal", "x": -2000, "width": 700, "screenIndex": 1}.items() <= terminal.items()
    assert "title" not in terminal
    assert agent("observe", "read").ok("hs_list_windows", app="terminal")["items"][0]["title"] == "sample — zsh"
    assert "title" not in agent("control").ok("hs_window_layout", preset="maximize")


def test_the_list_pages_and_its_filter_is_no_pattern(agent, world):
    me = agent("observe")
    first = me.ok("hs_list_windows", limit=3)
    both = first["items"] + me.ok("hs_list_windows", cursor=first["next_cursor"])["items"]
    assert sorted(each["id"] for each in both) == sorted(each["id"] for each in world.read("desktop")["windows"])
    assert me.ok("hs_list_windows", app=".*")["items"] == []


@pytest.mark.parametrize(
    ("part", "change", "code"),
    [("permissions", {"accessibility": False}, "permission_needed"), ("session", {"locked": True}, "unavailable")],
)
def test_windows_that_cannot_be_seen_are_an_error_and_not_an_empty_list(agent, world, part, change, code):
    with world.edit("desktop") as desktop:
        desktop[part] |= change
    me = agent("observe", "control")
    assert me.error("hs_list_windows")["code"] == me.error("hs_window_layout", preset="center")["code"] == code


def test_each_preset_fills_its_part_of_the_usable_frame(agent, world):
    me = agent("control")
    expected = {
        "left-half": (0, 38, 756, 874),
        "right-half": (756, 38, 756, 874),
        "top-half": (0, 38, 1512, 437),
        "bottom-half": (0, 475, 1512, 437),
        "maximize": (0, 38, 1512, 874),
        "center": (189, 147, 1134, 656),
        "thirds-left": (0, 38, 504, 874),
        "thirds-center": (504, 38, 504, 874),
        "thirds-right": (1008, 38, 504, 874),
        "two-thirds-left": (0, 38, 1008, 874),
        "two-thirds-right": (504, 38, 1008, 874),
        "quarter-top-left": (0, 38, 756, 437),
        "quarter-top-right": (756, 38, 756, 437),
        "quarter-bottom-left": (0, 475, 756, 437),
        "quarter-bottom-right": (756, 475, 756, 437),
    }
    for preset, wanted in expected.items():
        result = me.ok("hs_window_layout", preset=preset)
        assert (result["x"], result["y"], result["width"], result["height"]) == frame(world, 101) == wanted


def test_a_slow_window_is_awaited_on_a_screen_with_a_negative_origin(agent, world):
    with world.edit("desktop") as desktop:
        desktop["windows"][1]["lag"] = 0.1
    result = agent("control").ok("hs_window_layout", preset="thirds-center", windowId=102, screenIndex=1)
    assert (result["exact"], result["screenIndex"], frame(world, 102)) == (True, 1, (-1707, -433, 854, 1415))


def test_a_terminal_that_rounds_its_size_is_placed_and_said_to_be_inexact(agent):
    result = agent("control").ok("hs_window_layout", preset="left-half", windowId=103)
    assert (result["exact"], result["x"], result["width"]) == (False, -2560, 1274)


@pytest.mark.parametrize(
    ("window", "arguments", "code", "words"),
    [
        ({"min_size": {"w": 900, "h": 400}}, {}, "failed", "900 by 874"),
        ({"fixed": True}, {}, "failed", "1100 by 760"),
        ({"full_screen": True}, {}, "conflict", "full-screen"),
        ({}, {"windowId": 999}, "not_found", "999"),
        ({}, {"screenIndex": 2}, "not_found", "no screen 2"),
        ({}, {"preset": "sideways"}, "invalid_arguments", "left-half"),
    ],
)
def test_a_layout_that_cannot_be_had_is_an_error(agent, world, window, arguments, code, words):
    with world.edit("desktop") as desktop:
        desktop["windows"][0] |= window
    error = agent("control").error("hs_window_layout", **{"preset": "left-half"} | arguments)
    assert error["code"] == code
    assert words in error["message"]
