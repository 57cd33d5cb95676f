from tests.support.machine import machine


def test_devices_are_listed_with_the_defaults_marked(agent):
    me = agent("observe")
    found = me.ok("hs_audio_devices")
    assert [(each["uid"], each["default"]) for each in found["input"]] == [("microphone", True), ("headset", False)]
    assert found["output"][2]["volume"] is None
    assert me.ok("apple_sysinfo.audio_devices") == found
    assert me.ok("apple_system.audio_output")["device"] == "Built-in Speakers"
    assert me.ok("apple_system.audio_input")["device"] == "Built-in Microphone"


def test_the_speaker_is_chosen_by_a_name_that_only_one_has(agent, world):
    me = agent("control")
    assert me.error("hs_audio_set_device", name="sample")["code"] == "ambiguous"
    assert me.error("hs_audio_set_device", name="Built-in Microphone")["code"] == "not_found"
    assert me.ok("hs_audio_set_device", name="HEADSET")["volume"] == 25
    assert world.read("desktop")["audio"]["output"] == "headset"
    with world.edit("desktop") as desktop:
        desktop["audio"]["devices"][0]["stuck"] = True
    assert me.error("hs_audio_set_device", name="speakers")["code"] == "failed"


def test_switching_the_microphone_is_protected(agent, world):
    switch = {"name": "Sample Headset", "direction": "input"}
    assert agent("control").error("hs_audio_set_device", **switch)["code"] == "not_allowed"
    request = agent("control", "protected").ask("hs_audio_set_device", **switch)
    assert world.read("desktop")["audio"]["input"] == "microphone"
    assert request.approve()["result"]["uid"] == world.read("desktop")["audio"]["input"] == "headset"


def test_brightness_is_read_set_and_stepped_within_its_range(agent, world):
    me = agent("control")
    assert agent("observe").ok("hs_brightness") == {"level": 50}
    assert me.ok("apple_brightness.up") == {"level": 56}
    assert me.ok("apple_brightness.down") == {"level": 50}
    for level, kept in ((0, 0), (58.6, 59), (100, 100)):
        me.ok("hs_brightness", level=level)
        assert machine(world)["brightness"] == kept
    assert me.ok("apple_brightness.up") == {"level": 100}


def test_brightness_that_cannot_be_set_is_an_error(agent, world):
    machine(world, stuck=True)
    assert agent("control").error("hs_brightness", level=10)["code"] == "failed"
    machine(world, brightness=None)
    assert agent("control").error("apple_brightness.up")["code"] == "unsupported"
