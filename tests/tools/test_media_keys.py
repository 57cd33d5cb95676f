def test_each_playback_key_goes_down_and_up(agent, world):
    me = agent("control")
    for action in ("playpause", "next", "previous", "fast", "rewind"):
        assert me.ok("hs_media_control", action=action) == {"pressed": action}
    assert world.read("media_keys") == ["PLAY", "NEXT", "PREVIOUS", "FAST", "REWIND"]


def test_no_other_system_key_can_be_pressed(agent, world):
    assert agent("control").error("hs_media_control", action="power")["code"] == "invalid_arguments"
    assert world.read("media_keys") == []


def test_a_key_that_macos_would_drop_is_an_error(agent, world):
    with world.edit("desktop") as desktop:
        desktop["permissions"]["accessibility"] = False
    assert agent("control").error("hs_media_control", action="next")["code"] == "permission_needed"
