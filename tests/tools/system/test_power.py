import pytest

from tests.support.hammerspoon import eventually
from tests.support.machine import machine


@pytest.fixture
def me(agent):
    me = agent("observe", "control", "protected")
    # The Spoon learns from this that an earlier test's hold is gone.
    assert me.ok("hs_keep_awake") == {"awake": False}
    return me


@pytest.mark.parametrize("name", ["hs_lock_screen", "apple_system.lock"])
def test_the_screen_is_locked_by_the_time_of_the_answer(me, world, name):
    assert me.ok(name) == {"locked": True}
    assert world.read("desktop")["session"]["locked"]


@pytest.mark.parametrize(
    ("name", "arguments"), [("hs_keep_awake", {"awake": False}), ("apple_system.decaffeinate", {})]
)
def test_the_gateways_hold_is_released_and_the_owners_is_not(me, world, name, arguments):
    assert me.ok("hs_keep_awake", awake=True) == {"awake": True, "held_by": "gateway"}
    assert machine(world)["display_held"]
    me.ok(name, **arguments)
    eventually(lambda: not machine(world)["display_held"])

    machine(world, display_held=True)
    assert me.ok("apple_system.caffeinate", minutes=0.0001) == {"awake": True, "held_by": "owner"}
    assert me.error(name, **arguments)["code"] == "conflict"
    assert machine(world)["display_held"]


def test_a_timed_hold_ends_by_itself(me, world):
    assert "ends" in me.ok("apple_system.caffeinate")
    assert machine(world)["display_held"]
    me.ok("apple_system.caffeinate", minutes=0.001)
    eventually(lambda: not machine(world)["display_held"])


@pytest.mark.parametrize(
    ("action", "happened"),
    [
        ("sleep", lambda world: world.read("desktop")["session"]["requests"] == ["sleep"]),
        ("wifi_off", lambda world: not machine(world)["wifi"]["power"]),
    ],
)
def test_what_cuts_the_link_warns_and_answers_before_it_acts(me, world, action, happened):
    request = me.ask(f"apple_system.{action}")
    assert any("disconnect" in warning for warning in request.preview.warnings)
    assert request.approve()["result"]["requested"] == action
    assert not happened(world)
    eventually(lambda: happened(world))
