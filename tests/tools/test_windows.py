import pytest

from tests.support.agents import expect
from tests.support.desktop import GATEWAY_TITLE, app, change, front, open_window, window


def test_screens_have_usable_and_full_bounds(agent):
    first, second = agent("observe").ok("hs_screens")
    assert (first["primary"], first["focused"], second["primary"], second["screenIndex"]) == (True, True, False, 1)
    assert second["frame"] == {"x": -2560, "y": -433, "width": 2560, "height": 1415}
    assert second["fullFrame"]["y"] == -458


def test_a_window_moves_to_negative_positions_and_keeps_what_is_left_out(agent, world):
    moved = agent("control").ok("hs_move_window", id=101, x=-2400, y=-300, height=500)
    assert window(world, 101)["frame"] == {"x": -2400, "y": -300, "w": 1100, "h": 500}
    assert (moved["screenIndex"], moved["exact"], "title" in moved) == (1, True, False)


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"id": 101}, "invalid_arguments"),
        ({"id": 101, "x": 9000}, "invalid_arguments"),
        ({"id": 999, "x": 0}, "not_found"),
        ({"id": 102, "width": 100}, "failed"),
    ],
)
def test_a_move_that_cannot_be_made_is_an_error(agent, world, given, code):
    before = window(world, 101)
    assert agent("control").error("hs_move_window", **given)["code"] == code
    assert window(world, 101) == before


@pytest.mark.parametrize(
    ("action", "given", "frame"),
    [
        ("maximize", {}, (0, 38, 1512, 874)),
        ("left_half", {}, (0, 38, 756, 874)),
        ("right_half", {}, (756, 38, 756, 874)),
        ("center", {}, (206, 95, 1100, 760)),
        ("resize", {"width": 640, "height": 480}, (120, 80, 640, 480)),
        ("center", {"windowId": 103}, (-1630, 36, 700, 476)),
    ],
)
def test_the_focused_or_named_window_is_placed(agent, world, action, given, frame):
    assert "title" not in agent("control").ok(f"apple_windows.{action}", **given)
    assert window(world, given.get("windowId", 101))["frame"] == dict(zip("xywh", frame, strict=True))


def test_focusing_restores_a_minimized_window_of_a_hidden_app(agent, world):
    change(world, "Finder", hidden=True)
    assert "title" not in agent("control").ok("hs_focus_window", id=104)
    assert (front(world), window(world, 104)["minimized"], app(world, "Finder")["hidden"]) == ("Finder", False, False)


def test_a_title_is_plain_text_needs_read_and_names_one_window(agent, world):
    me = agent("control", "read")
    change(world, 102, title="Sample (100%) [draft]")
    assert me.error("hs_focus_window", title="S.*")["code"] == "not_found"
    assert me.error("hs_focus_window", title="ample")["code"] == "ambiguous"
    assert me.error("hs_focus_window", title="x", id=101)["code"] == "invalid_arguments"
    assert agent("control").error("hs_focus_window", title="Example Domain")["code"] == "not_allowed"
    assert front(world) == "Safari"
    assert me.ok("hs_focus_window", title="(100%) [DRAFT")["id"] == 102
    assert front(world) == "Notes"


def test_titles_need_read_and_the_gateways_are_never_given(agent, world):
    open_window(world, 110, 502, GATEWAY_TITLE)
    me = agent("observe", "control", "read")
    assert [each.get("title") for each in me.ok("apple_windows.list_windows")["items"]] == [None, "Example Domain"]
    assert "Approve" not in str([me.ok("hs_list_windows"), me.ok("hs_focus_app", name="Safari")])
    assert me.error("hs_focus_window", title="Approve")["code"] == "not_found"
    assert "Example" not in str(agent("observe").ok("apple_windows.list_windows"))


def test_windows_are_minimized_singly_or_all_at_once(agent, world):
    me = agent("control")
    assert me.ok("apple_windows.minimize")["minimized"] is window(world, 101)["minimized"] is True
    change(world, 103, panel=True)
    assert me.ok("apple_windows.minimize_all") == {"minimized": [102], "skipped": [103]}
    assert window(world, 102)["minimized"]


def test_full_screen_is_flipped_and_read_back(agent, world):
    me = agent("control")
    assert me.ok("apple_windows.fullscreen")["fullScreen"] is window(world, 101)["full_screen"] is True
    assert me.ok("apple_windows.fullscreen")["fullScreen"] is window(world, 101)["full_screen"] is False


def test_closing_takes_the_window_that_had_the_focus_when_asked_even_from_another_space(agent, world):
    change(world, front=503)
    request = agent("protected").ask("apple_windows.close")
    assert (request.preview.facts["Title"], len(request.preview.warnings)) == ("Sample shopping list", 1)
    open_window(world, 110, 502, GATEWAY_TITLE)
    change(world, 102, space=7)
    assert expect("ok", request.approve())["result"] == {"closed": 102}
    assert (window(world, 102), window(world, 110)["id"]) == (None, 110)


def test_a_window_that_stays_open_is_an_error_and_the_gateways_terminal_is_warned_of(agent, world):
    change(world, 103, unsaved=True)
    request = agent("protected").ask("apple_windows.close", windowId=103)
    assert "gateway depends" in request.preview.warnings[-1]
    assert expect("error", request.approve())["error"]["message"] == "The window is still open."


def test_an_action_that_the_owner_protects_keeps_its_window_under_both_names(start_gateway):
    gateway = start_gateway(protected=["hs_window_layout"])
    request = gateway.agent("control").ask("apple_windows.left_half")
    change(gateway.world, front=503)
    assert expect("ok", request.approve())["result"]["id"] == 101


def test_spaces_are_numbered_as_in_mission_control(agent):
    spaces = agent("observe").ok("hs_list_spaces")
    assert [(each["id"], each.get("position"), each["active"]) for each in spaces] == [
        (3, 1, True),
        (41, None, False),
        (7, 2, False),
        (12, 3, True),
    ]


def test_a_space_is_reached_by_position_or_id(agent, world):
    me = agent("control")
    for given, id in (({"position": 2}, 7), ({"id": 41}, 41)):
        assert me.ok("hs_goto_space", **given)["id"] == world.read("desktop")["screens"][0]["active_space"] == id
    assert me.error("hs_goto_space", position=9)["code"] == "not_found"
    assert me.error("hs_goto_space")["code"] == "invalid_arguments"


def test_where_macos_ignores_the_request_the_arrow_keys_reach_the_space(agent, world):
    change(world, ignores_goto_space=True)
    assert agent("control").ok("hs_goto_space", id=7)["active"]
    desktop = world.read("desktop")
    assert (desktop["screens"][0]["active_space"], desktop["mission_control"]) == (7, False)


def test_a_space_that_is_not_reached_is_an_error(agent, world):
    change(world, ignores_goto_space=True, no_space_shortcuts=True)
    assert agent("control").error("hs_goto_space", id=7)["message"] == "macOS did not go to that space."
