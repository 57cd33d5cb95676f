import shutil

import pytest

from gateway.tools import hammerspoon
from tests.support.hammerspoon import lua_in
from tests.support.needs import shared


def signatures(me, query, **more):
    return [item["signature"] for item in me.ok("hs_api_search", query=query, **more)["items"]]


def test_the_real_reference_is_searched_by_name_and_by_words(agent, world):
    me = agent("observe")
    assert signatures(me, "resizes") == ["hs.window:setFrame(rect)"]
    shutil.copyfile(shared("reference/hammerspoon/docs.json"), world.path("api_reference"))
    for query in ("hs.window:setFrame()", "window.SETFRAME", "window setFrame"):
        assert signatures(me, query)[0].startswith("hs.window:setFrame(")
    found = me.ok("hs_api_search", query="volume", module="AudioDevice", limit=5)
    assert (len(found["items"]), found["partial"]) == (5, True)
    assert {item["module"] for item in found["items"]} == {"hs.audiodevice"}
    assert ["Parameters:" in item.get("doc", "") for item in found["items"]] == [True] * 3 + [False] * 2
    assert signatures(me, "lock screen")[0].startswith("hs.caffeinate.lockScreen")
    assert signatures(me, ".*%[") == []
    assert "hs.window?" in me.error("hs_api_search", query="frame", module="hs.windw")["message"]


@pytest.mark.parametrize("text", ["[{", '[{"items": [{}]}]', "7"])
def test_a_broken_reference_is_not_an_empty_result(agent, world, text):
    world.path("api_reference").write_text(text)
    assert agent("observe").error("hs_api_search", query="window")["code"] == "unavailable"


def test_the_console_gives_its_newest_lines_without_the_gateways_secrets(gateway, agent):
    me = agent("read")
    lua_in(gateway, f"_G.print('one') _G.print('two') _G.print('{me.token}')")
    assert [line.split(": ")[1] for line in me.ok("hs_console_tail", lines=2)["lines"]] == ["two", "[secret removed]"]


def add_to_configuration(world, line):
    with (world.home / ".hammerspoon/init.lua").open("a") as file:
        file.write(line + "\n")


def test_a_reload_tells_whether_the_configuration_loaded(gateway, agent, world):
    me = agent("protected", "read")
    add_to_configuration(world, "edited = true")
    request = me.ask("hs_reload_config")
    assert any("disconnect" in warning for warning in request.preview.warnings)
    assert request.approve()["result"] == {"reloaded": True, "loaded": True}
    assert lua_in(gateway, "edited") is True

    add_to_configuration(world, "error('a private remark')")
    assert "a private remark" in str(me.ask("hs_reload_config").approve()["error"])
    error = agent("protected").ask("hs_reload_config").approve()["error"]
    assert (error["code"], "remark" in str(error)) == ("failed", False)


def test_a_configuration_that_does_not_compile_is_not_loaded(gateway, agent, world):
    lua_in(gateway, "survivor = true")
    add_to_configuration(world, "if then")
    assert "does not compile" in agent("protected").ask("hs_reload_config").approve()["error"]["message"]
    assert lua_in(gateway, "survivor") is True


def test_a_configuration_that_never_starts_the_spoon_is_reported(start_gateway, monkeypatch):
    monkeypatch.setattr(hammerspoon, "RELOAD_SECONDS", 0.1)
    own = start_gateway()
    (own.world.home / ".hammerspoon/init.lua").write_text("error('early')")
    assert "not connected again" in own.agent("protected").ask("hs_reload_config").approve()["error"]["message"]
