import json

import pytest

from tests.support.agents import expect
from tests.support.events import arrange, editing, objects, sent
from tests.support.tabs import APPS, CALLBACK, addresses, impatient, show

HOME, START, X, RECIPES = (
    "https://example.com/",
    "https://example.com/start",
    "https://x.com/home",
    "https://example.org/recipes",
)
SAFARI, CHROME = APPS
both = pytest.mark.parametrize("tool", APPS)


def ids(me, tool):
    return [tab["id"] for tab in me.ok(f"{tool}.list_tabs")["items"]]


def resource(me, tool):
    return me.post("resources/read", {"uri": f"apple://open-tabs/{tool.removeprefix('apple_')}"}).json()


@both
def test_tabs_are_listed_counted_and_served_as_a_resource(agent, tool):
    me = agent("read", "observe")
    listed = me.ok(f"{tool}.list_tabs")
    assert [(tab["url"], tab["front"]) for tab in listed["items"]] == [(HOME, True), (X, False), (RECIPES, False)]
    front = listed["items"][0]["id"]
    assert me.ok(f"{tool}.current_url") == {"id": front, "url": HOME}
    assert me.ok(f"{tool}.current_title") == {"id": front, "title": "Example Domain"}
    assert me.ok(f"{tool}.tab_count") == {"count": 3, "running": True}
    assert json.loads(resource(me, tool)["result"]["contents"][0]["text"])["result"] == listed


@both
def test_the_resource_is_refused_as_the_action_is(agent, world, tool):
    for me in (agent("observe"), agent("read", tools=frozenset({"apple_notes"}))):
        assert resource(me, tool)["error"]["data"]["error"]["code"] == "not_allowed"
    assert sent(world) == []
    arrange(world, APPS[tool], permitted=False)
    assert resource(agent("read"), tool)["error"]["data"]["error"]["code"] == "permission_needed"


@both
def test_asking_never_launches_a_browser(agent, world, tool):
    me = agent()
    arrange(world, APPS[tool], running=False)
    assert me.ok(f"{tool}.tab_count") == {"count": 0, "running": False}
    assert me.ok(f"{tool}.list_tabs")["running"] is False
    for action in ("current_url", "current_title", "close_tab", "back"):
        assert me.error(f"{tool}.{action}")["code"] == "unavailable"
    assert sent(world) == []


@both
def test_the_gateway_and_sign_in_codes_are_out_of_reach(gateway, agent, world, tool):
    me = agent()
    show(world, tool, CALLBACK)
    show(world, tool, HOME, f"{gateway.url}/approvals/sample")
    assert [tab["url"] for tab in me.ok(f"{tool}.list_tabs")["items"]] == [HOME, X, RECIPES]
    assert "approvals" not in json.dumps(resource(me, tool))
    assert me.ok(f"{tool}.tab_count")["count"] == 3
    actions = ["current_url", "current_title", "close_tab", "close_window", "reload", "back", "forward"]
    for action in actions + ["page_text"] * (tool == SAFARI):
        assert me.error(f"{tool}.{action}")["code"] == "not_allowed"
    assert me.error(f"{tool}.js_execute", code="1 + 1")["code"] == "not_allowed"
    assert me.error(f"{tool}.close_tab", id="103")["code"] == "not_found"
    assert {event.command for event in sent(world)} == {"get"}


@pytest.mark.parametrize(
    "action", [f"{t}.{a}" for t in APPS for a in ("open_url", "new_tab")] + [f"{SAFARI}.reading_list"]
)
def test_only_other_peoples_web_addresses_are_opened(gateway, agent, world, action):
    me, onward = agent(), f"https://example.com/go?to={gateway.url}/"
    for url in (gateway.url, f"http://0x7f.1:{gateway.settings.port}", "file:///a", "javascript:1", CALLBACK, onward):
        assert me.error(action, url=url)["code"] == "not_allowed"
    assert sent(world) == []


@both
def test_an_address_opens_in_a_new_front_tab_and_a_blank_tab_needs_no_approval(agent, world, tool):
    me = agent("protected", "read")
    request = me.ask(f"{tool}.open_url", url="Example.NET/a b")
    assert request.preview.facts == {"URL": "https://example.net/a%20b"}
    opened = expect("ok", request.approve())["result"]
    assert me.ok(f"{tool}.current_url") == {"id": opened["id"], "url": "https://example.net/a%20b"}
    me.approved(f"{tool}.new_tab", url=START)
    assert agent("control").ok(f"{tool}.new_tab") == {"opened": "a blank tab"}
    assert agent("control").error(f"{tool}.new_tab", url=START)["code"] == "not_allowed"
    assert addresses(world, tool)[0][:-1] == [HOME, X, "https://example.net/a%20b", START]


@both
def test_opening_launches_a_browser_that_has_no_window(agent, world, tool):
    with editing(world, APPS[tool]) as app:
        app.data["elements"].clear()
    arrange(world, APPS[tool], running=False)
    agent().approved(f"{tool}.open_url", url=START)
    assert addresses(world, tool) == [[START]]


def test_blocking_one_way_to_open_a_url_blocks_the_others(start_gateway):
    me = start_gateway(blocked=["apple_chrome.open_url"]).agent()
    for action in ("open_url", "new_tab", "reading_list"):
        assert me.error(f"{SAFARI}.{action}", url=HOME)["code"] == "blocked"


def test_windows_open_in_the_mode_asked_for(agent, world):
    me = agent("control")
    me.ok(f"{CHROME}.new_window")
    me.ok(f"{CHROME}.new_incognito")
    modes = [window["mode"] for window in objects(world, "Google Chrome").children("window")]
    assert modes == ["incognito", "normal", "normal", "normal"]
    assert me.ok(f"{SAFARI}.private_window") == {"mode": "private"}
    assert world.read("desktop")["windows"][0]["title"] == "Private Browsing"
    with world.edit("interface") as interface:
        interface["menus"]["Safari"][0]["AXChildren"][0]["AXChildren"][1]["AXEnabled"] = False
    assert me.error(f"{SAFARI}.private_window")["code"] == "failed"


@both
def test_approving_in_the_same_window_closes_the_tab_that_the_owner_saw(gateway, agent, world, tool):
    request = agent("protected").ask(f"{tool}.close_tab")
    assert request.preview.facts == {"Tab": HOME}
    assert "example" not in request.preview.summary
    show(world, tool, request.url, at=0)
    expect("ok", request.approve())
    assert addresses(world, tool) == [[request.url, X], [RECIPES]]


@both
def test_closing_a_window_spares_the_approval_page_and_notices_new_tabs(agent, world, tool):
    me = agent()
    assert me.approved(f"{tool}.close_window", id=ids(me, tool)[2]) == {"closed": 1}
    request = me.ask(f"{tool}.close_window")
    show(world, tool, START)
    assert request.approve()["error"]["code"] == "conflict"
    request = me.ask(f"{tool}.close_window")
    show(world, tool, request.url, at=1)
    assert request.approve()["result"] == {"closed": 3}
    assert addresses(world, tool) == [[request.url]]


@both
def test_a_whole_window_closes_with_one_event(agent, world, tool):
    agent().approved(f"{tool}.close_window")
    assert (addresses(world, tool), len(sent(world, "close"))) == ([[RECIPES]], 1)


@both
def test_an_approval_is_void_once_the_tab_shows_another_page(agent, world, tool):
    me = agent()
    requests = [me.ask(f"{tool}.close_tab"), me.ask(f"{tool}.reload"), me.ask(f"{tool}.js_execute", code="1 + 1")]
    with editing(world, APPS[tool]) as app:
        next(app.descendants("tab"))["history"] = [START, "https://bank.example.net/"]
    before = objects(world, APPS[tool]).data
    assert [request.approve()["error"]["code"] for request in requests] == ["conflict"] * 3
    assert objects(world, APPS[tool]).data == before


def test_a_safari_id_never_passes_to_a_twin(agent, world):
    me = agent()
    show(world, SAFARI, HOME, key=11)
    show(world, SAFARI, HOME.replace("com/", "com/START"))
    show(world, SAFARI, START)
    first, x, twin, _, start, _ = ids(me, SAFARI)
    me.approved(f"{SAFARI}.close_tab", id=first)
    for stale in (first, twin):
        assert me.error(f"{SAFARI}.close_tab", id=stale)["code"] == "not_found"
    me.approved(f"{SAFARI}.close_tab", id=x)
    me.approved(f"{SAFARI}.close_tab", id=start)
    assert addresses(world)[0] == [HOME, "https://example.com/START"]


@both
def test_a_command_that_the_browser_ignores_is_not_success(agent, world, tool):
    me = agent()
    arrange(world, APPS[tool], ignores_writes=True)
    with impatient():
        assert me.ask(f"{tool}.close_tab").approve()["error"]["code"] == "outcome_unknown"
        assert me.error(f"{tool}.new_tab")["code"] == "outcome_unknown"
        assert me.error(f"{tool}.back")["code"] == "outcome_unknown"


@both
def test_a_tab_steps_back_and_forward_and_reloads(agent, world, tool):
    me = agent()
    assert agent("control").ok(f"{tool}.back") == {"moved": True}
    assert addresses(world, tool)[0][0] == START
    assert me.ok(f"{tool}.forward")["url"] == HOME
    me.approved(f"{tool}.reload")
    assert next(objects(world, APPS[tool]).descendants("tab"))["loads"] == 4
    assert me.error(f"{tool}.back", id=ids(me, tool)[1])["code"] == "not_found"


@both
@pytest.mark.parametrize(("unseen", "loads"), [(False, 1), (True, 3)])
def test_a_step_never_ends_on_a_hidden_page(gateway, agent, world, tool, unseen, loads):
    for action, history in (("back", [gateway.url, START, HOME]), ("forward", [HOME, START, CALLBACK])):
        show(world, tool, *history, place=1, unseen=unseen)
        assert agent().error(f"{tool}.{action}")["code"] == "not_allowed"
        assert addresses(world, tool)[0][-1] == START
        assert objects(world, APPS[tool]).children("window")[0].children("tab")[-1]["loads"] == loads


@both
def test_javascript_gives_its_value_or_its_error(agent, tool):
    me = agent("unsafe", "read")
    request = me.ask(f"{tool}.js_execute", code="document.title")
    assert request.preview.facts == {"Tab": HOME, "Code": "document.title"}
    assert request.approve()["result"] == {"value": "Example Domain"}
    assert me.approved(f"{tool}.js_execute", code="undefined") == {"value": None}
    error = me.ask(f"{tool}.js_execute", code='throw "sample"').approve()["error"]
    assert (error["code"], error["message"]) == ("failed", "The code threw an error. sample")


@both
def test_the_missing_opt_in_is_named_before_the_owner_is_asked(agent, world, tool):
    with editing(world, APPS[tool]) as app:
        app["allows JavaScript"] = False
    for error in (agent().error(f"{tool}.js_execute", code="1 + 1"), agent().error(f"{tool}.back")):
        assert error["code"] == "permission_needed"
        assert "Allow JavaScript from Apple Events" in error["hint"]


def test_page_text_comes_whole_in_parts_and_never_from_a_file(agent, world):
    me, text = agent("capture"), "Sample é " * 3000
    show(world, SAFARI, START, text=text)
    first = me.ok(f"{SAFARI}.page_text")
    rest = me.ok(f"{SAFARI}.page_text", cursor=first["next_cursor"])
    assert (first["text"] + rest["text"], first["partial"], rest["partial"]) == (text, True, False)
    show(world, SAFARI, "file:///Users/sample/.profile")
    assert me.error(f"{SAFARI}.page_text")["code"] == "not_allowed"
