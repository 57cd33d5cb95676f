import json

import pytest

from tests.support.agents import TestAgent
from tests.support.gateways import ProcessGateway
from tests.support.notes import new_note, note_titles
from tests.support.sdk import ERAS, sdk_call


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with ProcessGateway(tmp_path_factory.mktemp("demo")) as gateway:
        yield gateway


@pytest.mark.parametrize(("era", "preset"), list(zip(ERAS, ["left-half", "right-half"], strict=True)))
def test_a_client_drives_the_mac_and_a_note_is_deleted_only_after_approval_in_chromium(demo, page, era, preset):
    tiers = ["--scope", "observe", "control", "read", "--scope", "protected"]
    made = json.loads(demo.command("token", "create", f"client {era}", *tiers, "--json").stdout)
    client = TestAgent(demo, demo.store.agents.named(made["agent"]), made["token_id"], made["token"])
    owner = demo.agent()
    new_note(owner, "Old shopping list")

    def call(tool, **arguments):
        return sdk_call(client, era, tool, **arguments).structured_content

    window = call("hs_list_windows")["result"]["items"][0]
    assert call("hs_window_layout", preset=preset, windowId=window["id"], screenIndex=0)["status"] == "ok"
    usable = demo.world.read("desktop")["screens"][0]["frame"]
    after = next(each for each in call("hs_list_windows")["result"]["items"] if each["id"] == window["id"])
    left = usable["x"] + (usable["w"] / 2 if preset == "right-half" else 0)
    assert (after["x"], after["width"], after["height"]) == (left, usable["w"] / 2, usable["h"])

    asked = sdk_call(client, era, "apple_notes", action="delete", title="Old shopping list")
    approval = asked.structured_content["approval"]
    assert asked.structured_content["status"] == "pending"
    assert not asked.is_error
    assert "Nothing has happened yet" in asked.content[0].text
    assert approval["url"] in asked.content[0].text
    assert "Old shopping list" in note_titles(owner)

    page.goto(next(word for word in demo.command("open").stdout.split() if word.startswith("http")))
    page.goto(approval["url"])
    assert "Old shopping list" in page.inner_text("main")
    page.get_by_role("button", name="Approve").click()
    page.get_by_text("Approved and done").wait_for()

    assert "Old shopping list" not in note_titles(owner)
    assert call("gateway", action="wait", approval_id=approval["id"])["status"] == "ok"
    rows = [json.loads(line) for line in demo.command("audit", "--agent", made["agent"], "--json").stdout.splitlines()]
    story = [(row["tool"], row["action"], row["tier"], row["result"], row.get("approval_id")) for row in rows]
    assert story == [
        ("owner", "create_agent", None, "ok", None),
        ("hs_list_windows", None, "observe", "ok", None),
        ("hs_window_layout", None, "control", "ok", None),
        ("hs_list_windows", None, "observe", "ok", None),
        ("apple_notes", "delete", "protected", "pending", approval["id"]),
        ("apple_notes", "delete", "protected", "approved", approval["id"]),
        ("apple_notes", "delete", "protected", "ok", approval["id"]),
        ("gateway", "wait", None, "ok", approval["id"]),
    ]
    assert {row["token_id"] for row in rows[1:]} == {made["token_id"]}
