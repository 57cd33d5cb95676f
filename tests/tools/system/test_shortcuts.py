import pytest

from tests.support.events import editing, objects

APP = "Shortcuts Events"
RUNNERS = ["hs_run_shortcut", "apple_system.run_shortcut"]


def runs(world):
    return [each["runs"] for each in objects(world, APP).children("shortcut")]


def change(world, index, name, value):
    with editing(world, APP) as app:
        app.children("shortcut")[index][name] = value


def test_shortcuts_are_listed_with_ids_and_steps(agent):
    found = agent("read").ok("hs_list_shortcuts")
    assert found["items"][2] == {"id": "00000000-0000-4000-8000-000000000001", "name": "Sample Greeting", "steps": 3}
    assert agent("read").ok("apple_system.list_shortcuts") == found


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_shortcut_runs_by_its_exact_name_and_its_output_needs_read(agent, world, runner):
    me = agent("protected", "read")
    for name in ("Sample", "sample greeting", ".*"):
        assert me.error(runner, name=name)["code"] == "not_found"
    assert me.approved(runner, name="Sample Greeting")["output"] == "Sample output"
    assert "output" not in agent("protected").approved(runner, name="Sample Greeting")
    assert runs(world) == [2, 0, 0]


def test_a_shortcut_that_changed_while_waiting_does_not_run(agent, world):
    request = agent("protected").ask("hs_run_shortcut", name="Sample Greeting")
    change(world, 0, "action count", 9)
    assert request.approve()["error"]["code"] == "conflict"
    assert runs(world) == [0, 0, 0]


def test_focus_runs_its_own_two_shortcuts_and_no_other(agent, world):
    me = agent("control")
    me.ok("apple_system.dnd_on")
    assert runs(world) == [0, 1, 0]
    me.ok("apple_system.dnd_off")
    assert me.error("apple_system.dnd_on", name="Sample Greeting")["code"] == "invalid_arguments"
    change(world, 2, "action count", 2)
    assert me.error("apple_system.dnd_off")["code"] == "conflict"
    change(world, 0, "name", "Gateway Focus On")
    assert me.error("apple_system.dnd_on")["code"] == "ambiguous"
    change(world, 2, "name", "Gateway Focus Off and more")
    assert "Gateway Focus Off" in me.error("apple_system.dnd_off")["hint"]
    assert runs(world) == [0, 1, 1]


def test_a_restriction_covers_every_way_to_the_same_effect(start_gateway):
    me = start_gateway(blocked=["dnd_on", "hs_lock_screen", "hs_speak", "apple_music.pause"]).agent()
    assert me.error("hs_run_shortcut", name="Gateway Focus On")["code"] == "blocked"
    assert me.error("apple_system.lock")["code"] == "blocked"
    assert me.error("apple_tts.say", text="Sample")["code"] == "blocked"
    assert me.error("hs_media_control", action="playpause")["code"] == "blocked"
    assert me.call("hs_run_shortcut", name="Sample Greeting")["status"] == "pending"
