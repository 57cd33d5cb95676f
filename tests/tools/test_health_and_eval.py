"""`hs_health` and `hs_eval`."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.hammerspoon import eventually


def test_health_gives_the_version_and_the_number_of_screens(agent):
    assert {"state": "ready", "version": "1.1.0", "screens": 2}.items() <= agent("observe").ok("hs_health").items()


def test_health_answers_while_hammerspoon_is_busy(gateway, agent):
    request, watcher = agent("unsafe").ask("hs_eval", code="hs.timer.usleep(1e6)"), agent("observe")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(request.approve)
        eventually(lambda: gateway.on_loop(gateway.app.mac.hammerspoon.health).state == "busy")
        assert watcher.ok("hs_health") == {"state": "busy"}
        assert running.result()["status"] == "ok"
    assert watcher.ok("hs_health")["state"] == "ready"


def test_health_says_when_hammerspoon_is_down(start_gateway):
    me = start_gateway(enable_unsafe=True).agent("observe", "unsafe")
    me.ask("hs_eval", code="spoon.MacGateway:stop()").approve()
    error = me.error("hs_health")
    assert (error["code"], error["message"]) == ("unavailable", "Hammerspoon is not connected.")


@pytest.mark.parametrize(
    ("code", "value", "printed"),
    [
        ("1 + 1", 2, []),
        ("print('a', 1) return { list = {}, [5] = true }", {"list": [], "5": True}, ["a\t1"]),
        ("return 1, nil, 1 / 0", [1, None, "inf"], []),
        ("hs.window.get(101)", "hs.window: 101", []),
        ("local t = {} t.self = t return type(t.self)", "table", []),
    ],
)
def test_eval_gives_what_the_code_returned_and_printed(agent, code, value, printed):
    assert agent("unsafe").approved("hs_eval", code=code) == {"value": value, "printed": printed}


def test_eval_shows_the_owner_its_code_and_runs_nothing_when_denied(agent, world):
    code = "hs.audiodevice.defaultOutputDevice():setOutputMuted(true)"
    request = agent("unsafe").ask("hs_eval", code=code)
    assert request.preview.facts["Code"] == code
    assert request.deny()["error"]["code"] == "denied"
    assert world.read("desktop")["audio"]["devices"][0]["output"]["muted"] is False


def test_eval_errors_name_their_cause_and_private_text_needs_read(agent):
    def error(code, *tiers):
        return agent("unsafe", *tiers).ask("hs_eval", code=code).approve()["error"]

    assert error("if then")["code"] == "invalid_arguments"
    assert "Example Domain" in str(error("error(hs.window.get(101):title())", "read"))
    assert "Example Domain" not in str(error("error(hs.window.get(101):title())"))


def test_an_endless_loop_is_stopped_and_hammerspoon_goes_on(agent):
    me = agent("observe", "unsafe")
    request = me.ask("hs_eval", code="while true do pcall(function() while true do end end) end", timeoutMs=100)
    assert request.approve()["error"]["code"] == "timeout"
    assert me.ok("hs_health")["state"] == "ready"
