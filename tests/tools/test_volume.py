"""`hs_audio_volume` and `apple_volume`."""

import pytest


def state(world, uid, direction):
    return next(each for each in world.read("desktop")["audio"]["devices"] if each["uid"] == uid)[direction]


def choose(world, **defaults):
    with world.edit("desktop") as desktop:
        desktop["audio"] |= defaults


def test_each_apple_volume_action_does_its_job(agent, world):
    me = agent("observe", "control")
    for action, arguments, volume, muted in [
        ("set", {"level": 30}, 30, False),
        ("down", {}, 20, False),
        ("mute", {}, 20, True),
        ("get", {}, 20, True),
        ("unmute", {}, 20, False),
        ("set", {"level": 95}, 95, False),
        ("up", {}, 100, False),
    ]:
        result, actual = me.ok(f"apple_volume.{action}", **arguments), state(world, "speakers", "output")
        assert (result["volume"], result["muted"]) == (round(actual["volume"]), actual["muted"]) == (volume, muted)


def test_a_headsets_two_directions_are_kept_apart_and_a_missing_device_is_told(agent, world):
    me = agent("observe")
    choose(world, output="headset", input="headset")
    info = me.ok("apple_volume.info")
    assert [(info[way]["volume"], info[way]["muted"]) for way in ("output", "input")] == [(25, False), (80, True)]
    choose(world, input=None)
    assert me.ok("apple_volume.info")["input"] is None
    assert me.error("hs_audio_volume", direction="input")["code"] == "not_found"


def test_reading_needs_observe_and_changing_needs_control(agent, world):
    assert agent("observe").ok("hs_audio_volume")["volume"] == 50
    assert agent("observe").error("hs_audio_volume", muted=True)["code"] == "not_allowed"
    agent("control").ok("hs_audio_volume", volume=0, muted=True)
    assert state(world, "speakers", "output") == {"volume": 0, "muted": True}


@pytest.mark.parametrize("change", [{"volume": 11}, {"muted": False}])
def test_the_microphone_is_closed_at_once_and_opened_only_after_approval(agent, world, change):
    closed = {"volume": 10, "muted": True}
    agent("control").ok("hs_audio_volume", direction="input", **closed)
    assert agent("control").error("hs_audio_volume", direction="input", **change)["code"] == "not_allowed"
    request = agent("control", "protected").ask("hs_audio_volume", direction="input", **change)
    assert state(world, "microphone", "input") == closed
    assert request.approve()["status"] == "ok"
    assert state(world, "microphone", "input") == closed | change


def test_an_approval_for_one_microphone_does_not_open_another(agent, world):
    request = agent("control", "protected").ask("hs_audio_volume", direction="input", muted=False)
    choose(world, input="headset")
    assert request.approve()["error"]["code"] == "conflict"
    assert state(world, "headset", "input")["muted"] is True


def test_a_device_without_a_control_says_so(agent, world):
    me = agent("observe", "control")
    choose(world, output="monitor")
    assert me.ok("apple_volume.get")["volume"] is None
    assert me.error("apple_volume.up")["code"] == me.error("apple_volume.mute")["code"] == "unsupported"


def test_a_change_that_did_not_take_is_an_error(agent, world):
    with world.edit("desktop") as desktop:
        desktop["audio"]["devices"][0]["stuck"] = True
    assert agent("control").error("apple_volume.set", level=55)["code"] == "failed"
