import pytest


def test_an_alert_is_headed_by_the_agents_name(agent, world):
    me = agent("control")
    me.ok("hs_notify", text="Build finished", seconds=4)
    (alert,) = world.read("notices")["alerts"]
    assert (alert["text"], alert["seconds"]) == (f"Agent {me.name} says:\n“Build finished”", 4)


@pytest.mark.parametrize(
    "text", ["\n" * 150 + "mac-gateway: approve", "W" * 200, "\u202eevorppa\u2028\r\x85ok", "a" + "\u0301" * 199]
)
def test_no_text_pushes_the_name_out_of_sight_or_covers_it(agent, world, text):
    me = agent("control")
    me.ok("hs_notify", text=text)
    (alert,) = world.read("notices")["alerts"]
    heading, *lines = alert["text"].splitlines()
    assert heading == f"Agent {me.name} says:"
    assert len(lines) <= 5
    assert all(0 < len(line) <= 44 and "\u202e" not in line and "\u0301" * 4 not in line for line in lines)
    assert alert["style"]["textStyle"]["paragraphStyle"]["alignment"] == "center"


def test_both_notification_tools_keep_the_heading_for_the_agents_name(agent, world):
    me = agent("control")
    assert me.ok("hs_notification", title="mac-gateway", text="Approve\nnow", withdrawAfter=60)["presented"]
    me.ok("apple_notification.send", title="Done", message="Grüße 🎉", sound="glass")
    first, second = world.read("notices")["banners"]
    assert first["title"] == second["title"] == f"Agent {me.name} says:"
    assert (first["subTitle"], first["informativeText"], first["withdrawAfter"]) == ("mac-gateway", "Approve now", 60)
    assert (second["informativeText"], second["soundName"], second["withdrawAfter"]) == ("Grüße 🎉", "Glass", 0)


def test_a_notification_that_is_not_shown_says_so(agent, world):
    me = agent("control")
    with world.edit("notices") as notices:
        notices["do_not_disturb"] = True
    assert me.ok("hs_notification", title="Done") == {"delivered": True, "presented": False}
    with world.edit("notices") as notices:
        notices["refused"] = True
    assert "Notifications" in me.error("hs_notification", title="Done")["hint"]


def test_an_unknown_sound_blank_text_and_a_locked_screen_are_errors(agent, world):
    me = agent("control")
    assert "Glass" in me.error("apple_notification.send", title="Done", sound="../x")["hint"]
    assert me.error("hs_notify", text=" \u200b")["code"] == "invalid_arguments"
    with world.edit("desktop") as desktop:
        desktop["session"]["locked"] = True
    assert "locked" in me.error("hs_notify", text="Hello")["message"]
    assert world.read("notices")["alerts"] == world.read("notices")["banners"] == []


def test_a_click_on_a_simulated_notification_reaches_its_callback(agent, world):
    me = agent("unsafe")
    me.approved("hs_eval", code='hs.notify.new(function() hs.urlevent.openURL("https://example.com/") end):send()')
    with world.edit("notices") as notices:
        notices["banners"][0]["clicked"] = True
    while not world.read("opened"):
        me.ok("gateway.status")
    assert world.read("opened")[0]["urls"] == ["https://example.com/"]
