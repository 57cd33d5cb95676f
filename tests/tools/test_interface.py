import pytest

from tests.support.agents import expect
from tests.support.desktop import GATEWAY_TITLE, change, deny, open_window, show_address


def performed(world):
    return [each["label"] for each in world.read("interface")["performed"]]


def test_elements_have_paths_and_can_be_filtered(agent):
    me = agent("capture")
    found = me.ok("hs_ui_inspect", role="button", contains="RELOAD")
    assert found["items"] == [{"path": "/1/1/3", "role": "AXButton", "label": "Reload", "actions": ["AXPress"]}]
    assert (found["app"], found["partial"], found["deeper"]) == ("Safari", False, False)
    shallow = me.ok("hs_ui_inspect", depth=1)
    assert ([each["role"] for each in shallow["items"]], shallow["deeper"]) == (["AXWindow", "AXMenuBar"], True)
    assert me.ok("hs_ui_inspect", limit=10)["partial"]


def test_what_a_field_holds_is_neither_given_nor_searched(agent, world):
    with world.edit("interface") as interface:
        interface["windows"]["102"].append({"AXRole": "AXTextField", "AXTitle": "Is pears", "AXValue": "pears"})
    me = agent("capture", "read")
    found = me.ok("hs_ui_inspect", app="Notes", depth=12)
    assert "Note body" in str(found)
    assert "pears" not in str(found)
    assert me.ok("hs_ui_inspect", app="Notes", contains="pears")["items"] == []


def test_a_missing_permission_is_not_an_empty_list(agent, world):
    deny(world, "accessibility")
    assert agent("capture").error("hs_ui_inspect")["code"] == "permission_needed"


@pytest.mark.parametrize("title", [GATEWAY_TITLE, "Untitled"])
def test_the_gateways_pages_are_neither_shown_nor_pressed(gateway, agent, world, title):
    open_window(world, 110, 502, title)
    show_address(world, 110, f"{gateway.url}/approvals/1" if title == "Untitled" else None)
    me = agent("capture", "unsafe")
    found = me.ok("hs_ui_inspect", depth=12)
    assert "Approve" not in str(found)
    assert found["items"][0]["path"] == "/2"
    for path in ("/1/1/1", "/3/1/1/1"):
        assert me.error("hs_ui_press", path=path, expectRole="AXButton")["code"] == "not_allowed"


def test_a_press_reaches_the_app_that_was_in_front_when_asked(agent, world):
    change(world, front=503)
    request = agent("unsafe").ask("hs_ui_press", path="/1/1", expectLabel="new note")
    assert (request.preview.facts["Label"], performed(world)) == ("New Note", [])
    open_window(world, 110, 502, GATEWAY_TITLE)
    expect("ok", request.approve())
    assert performed(world) == ["New Note"]


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"path": "/1/1/3"}, "invalid_arguments"),
        ({"path": "/1/x", "expectRole": "AXButton"}, "invalid_arguments"),
        ({"path": "/1/1/3", "expectRole": "AXButton", "action": "AXDelete"}, "invalid_arguments"),
        ({"path": "/1/9", "expectRole": "AXButton"}, "not_found"),
        ({"path": "/1/1/3", "expectLabel": "Re"}, "conflict"),
        ({"path": "/1/1/3", "expectLabel": "Reload", "expectRole": "AXLink"}, "conflict"),
        ({"path": "/1/1/1", "expectLabel": "Back"}, "conflict"),
    ],
)
def test_a_press_needs_a_matching_enabled_element(agent, given, code):
    error = agent("unsafe").error("hs_ui_press", **given)
    assert (error["code"], "Reload" in str(error)) == (code, False)


@pytest.mark.parametrize(
    ("changed", "code", "pressed"),
    [({"AXTitle": "Delete All"}, "conflict", []), ({"slow": True}, "outcome_unknown", ["New Note"])],
)
def test_a_changed_element_is_not_pressed_and_an_unconfirmed_press_says_so(agent, world, changed, code, pressed):
    request = agent("unsafe").ask("hs_ui_press", app="Notes", path="/1/1", expectRole="AXButton")
    with world.edit("interface") as interface:
        interface["windows"]["102"][0].update(changed)
    assert (expect("error", request.approve())["error"]["code"], performed(world)) == (code, pressed)
