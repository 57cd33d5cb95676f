import pytest

from tests.support.agents import expect
from tests.support.desktop import GATEWAY_TITLE, change, deny, front, lock, open_window, show_address


def keys(world):
    return [each.get("chord") or each["text"] for each in world.read("input")["keys"]]


def test_text_goes_to_the_window_that_was_in_front_when_asked(agent, world):
    request = agent("unsafe").ask("apple_keyboard.type_text", text='Grüße "🎉"\r\n\t' + "x" * 50)
    assert (request.preview.facts["Window"], keys(world)) == ("Example Domain", [])
    open_window(world, 110, 502, GATEWAY_TITLE)
    expect("ok", request.approve())
    assert keys(world) == ['Grüße "🎉"', "return", "tab", "x" * 40, "x" * 10]
    assert {each["window"] for each in world.read("input")["keys"]} == {101}


@pytest.mark.parametrize(
    ("action", "chord"),
    [
        ("copy", "cmd+c"),
        ("paste", "cmd+v"),
        ("undo", "cmd+z"),
        ("redo", "cmd+shift+z"),
        ("save", "cmd+s"),
        ("select_all", "cmd+a"),
    ],
)
def test_a_chord_brings_its_app_to_the_front(agent, world, action, chord):
    agent("unsafe").approved(f"apple_keyboard.{action}", app="Notes")
    assert world.read("input")["keys"] == [{"app": "Notes", "window": 102, "chord": chord}]
    assert front(world) == "Notes"


def test_combos_are_read_as_people_write_them(agent, world):
    me = agent("unsafe")
    combos = {
        "Shift + Command + T": "cmd+shift+t",
        "⌘⇧4": "cmd+shift+4",
        "option-Page Up": "alt+pageup",
        "cmd+-": "cmd+-",
        "cmd++": "cmd+shift+=",
        "Enter": "return",
        "F5": "f5",
    }
    for combo in combos:
        me.approved("apple_keyboard.press_key", combo=combo)
    assert keys(world) == list(combos.values())
    for combo in ("cmd", "cmd+", "cmd+a+b", "hyper+a", "cmd+nosuchkey", "#12"):
        assert me.error("apple_keyboard.press_key", combo=combo)["code"] == "invalid_arguments"
    assert me.error("apple_keyboard.type_text", text="a\x1b")["code"] == "invalid_arguments"
    assert me.error("apple_keyboard.copy", app="Notes", windowId=101)["code"] == "invalid_arguments"


def test_no_key_is_sent_unless_the_target_comes_to_the_front(agent, world):
    change(world, "Notes", stubborn=True)
    answer = agent("unsafe").ask("apple_keyboard.type_text", app="Notes", text="hello").approve()
    assert (answer["error"]["code"], keys(world)) == ("conflict", [])


def test_no_key_is_sent_to_a_locked_screen_or_without_permission(agent, world):
    me = agent("unsafe")
    request = me.ask("apple_keyboard.save")
    lock(world)
    assert "locked" in request.approve()["error"]["message"]
    deny(world, "accessibility")
    assert (me.error("apple_keyboard.undo")["code"], keys(world)) == ("permission_needed", [])


def test_no_key_is_sent_to_the_gateways_pages(gateway, agent, world):
    me = agent("unsafe")
    request = me.ask("apple_keyboard.press_key", combo="return")
    change(world, 101, title=GATEWAY_TITLE)
    assert request.approve()["error"]["code"] == me.error("apple_keyboard.save")["code"] == "not_allowed"
    change(world, 101, title="Untitled")
    show_address(world, 101, gateway.url)
    assert (me.error("apple_keyboard.save")["code"], keys(world)) == ("not_allowed", [])


def test_typing_stops_when_it_leads_to_one_of_the_gateways_pages(agent, world):
    change(world, 101, next_title=GATEWAY_TITLE)
    error = agent("unsafe").ask("apple_keyboard.type_text", text="go\n\tyes").approve()["error"]
    assert ("after 3 characters" in error["message"], keys(world)) == (True, ["go", "return"])


def test_a_paste_is_of_what_was_on_the_clipboard_when_asked_and_never_a_password(agent, world):
    me = agent("unsafe", "capture", "write")
    assert "Clipboard" not in agent("unsafe", "read").ask("apple_keyboard.paste").preview.facts
    request = me.ask("apple_keyboard.paste")
    assert request.preview.facts["Clipboard"] == "Sample clipboard text"
    me.ok("apple_clipboard.set", text="Something else")
    assert request.approve()["error"]["code"] == "conflict"
    with world.edit("clipboard") as clipboard:
        clipboard["items"][0]["org.nspasteboard.ConcealedType"] = ""
    assert (me.error("apple_keyboard.press_key", combo="⌘V")["code"], keys(world)) == ("not_allowed", [])


def test_caps_lock_is_read_with_observe_and_set_with_control(agent, world):
    watcher, me = agent("observe"), agent("control")
    assert watcher.error("hs_caps_lock", enabled=False)["code"] == "not_allowed"
    assert me.ok("hs_caps_lock", enabled=True) == watcher.ok("hs_caps_lock") == {"enabled": True}
    with world.edit("input") as state:
        assert state["caps_lock"]
        state["caps_lock_stuck"] = True
    assert me.error("hs_caps_lock", enabled=False)["code"] == "failed"
