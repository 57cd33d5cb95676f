"""Sign-in callbacks are kept from Hammerspoon's actions as they are from the browsers'."""

import pytest

from tests.support.desktop import change, show_address

CALLBACK = "example.com/callback?code=sample-code&state=1"


def test_a_callback_is_not_opened(agent, world):
    assert agent("protected").error("hs_open_url", url=CALLBACK)["code"] == "not_allowed"
    assert world.read("opened") == []


@pytest.mark.parametrize("title", [f"{CALLBACK} - Google Chrome", f"https://{CALLBACK}", "GATEWAY/sign-in?sample-code"])
def test_a_title_that_is_a_hidden_address_is_neither_given_nor_searched(gateway, agent, world, title):
    change(world, 101, title=title.replace("GATEWAY", gateway.url.split("/")[2]))
    me = agent()
    seen = str([me.ok("hs_list_windows"), me.ok("hs_focus_window", id=101), me.ok("hs_ui_inspect", app="Safari")])
    assert ("sample-code" in seen, "Sample shopping list" in seen) == (False, True)
    assert me.error("hs_focus_window", title="sample-code")["code"] == "not_found"
    assert me.error("apple_screenshot.window", windowId=101)["code"] == "not_allowed"


def test_a_callback_with_a_title_is_known_by_its_address(agent, world):
    show_address(world, 101, f"https://{CALLBACK}")
    me = agent()
    assert "Approve" not in str(me.ok("hs_ui_inspect", app="Safari"))
    assert me.error("apple_screenshot.window", windowId=101)["code"] == "not_allowed"


def test_a_tab_that_is_named_after_a_callback_is_left_out(agent, world):
    with world.edit("interface") as interface:
        interface["windows"]["101"] = [{"AXRole": "AXRadioButton", "AXTitle": each} for each in (CALLBACK, "a/b = c")]
    assert [each["label"] for each in agent().ok("hs_ui_inspect", role="radioButton")["items"]] == ["a/b = c"]
