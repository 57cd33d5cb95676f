import pytest

from gateway.calls.jobs import CUTS_LINK_WARNING
from tests.support.agents import expect
from tests.support.desktop import app, change, deny, front

OPENERS = ["hs_launch_app", "apple_apps.open", "apple_apps.activate", "apple_windows.switch_to"]


def add_app(world, name, pid, **fields):
    with world.edit("desktop") as desktop:
        desktop["apps"].append({"name": name, "bundle_id": f"com.example.{pid}", "pid": pid, **fields})


def test_running_apps_are_listed_and_a_query_is_plain_text(agent, world):
    me = agent("observe")
    listed = me.ok("hs_list_apps")
    assert listed == me.ok("apple_apps.list_running")
    assert [each["name"] for each in listed["items"]] == ["Finder", "Notes", "Safari", "Terminal"]
    safari = {"pid": 502, "name": "Safari", "bundleId": "com.apple.Safari", "inDock": True, "frontmost": True}
    assert listed["items"][2] == safari | {"windows": 1, "hidden": False}
    assert me.ok("apple_windows.frontmost_app") == safari
    assert [each["pid"] for each in me.ok("hs_list_apps", query="HAMMER")["items"]] == [505]
    assert me.ok("hs_list_apps", query=".*")["items"] == []
    deny(world, "accessibility")
    assert me.ok("hs_list_apps")["items"][0]["windows"] is None


@pytest.mark.parametrize(
    ("name", "running"),
    [("safari.app", True), ("com.apple.Notes", True), ("sample chat", True), ("Saf", False), ("Calculator", False)],
)
def test_is_running_takes_a_whole_name(agent, world, name, running):
    add_app(world, "\u200eSample Chat", 510)
    assert agent("observe").ok("apple_apps.is_running", name=name)["running"] is running


@pytest.mark.parametrize("action", OPENERS)
def test_an_app_is_started_or_raised_by_name_and_never_by_path(agent, world, action):
    me = agent("control")
    for path in (f"{world.home}/Applications/Calculator.app", "../Downloads/Calculator", "~Calculator"):
        assert me.error(action, name=path)["code"] == "not_allowed"
    assert "pid" not in app(world, "Calculator")
    assert me.ok(action, name="calculator")["pid"] == app(world, "Calculator")["pid"]
    assert front(world) == "Calculator"
    assert (me.ok(action, name="Notes.app")["pid"], front(world)) == (503, "Notes")


def test_an_app_outside_the_applications_folders_is_not_started(agent, world):
    me, outside = agent("control"), world.home / "Downloads" / "Sample Download.app"
    outside.mkdir()
    add_app(world, "Sample Download", None)
    assert me.error("hs_launch_app", name="Sample Download")["code"] == "not_found"
    link = world.home / "Applications" / outside.name
    link.symlink_to(outside)
    answer = me.call("hs_launch_app", name="Sample Download")
    link.unlink()
    assert answer["error"]["code"] == "not_allowed"
    assert "Did you mean Calculator?" in me.error("hs_launch_app", name="calc")["message"]
    assert front(world) == "Safari"


def test_focusing_starts_nothing_and_gives_the_title_only_with_read(agent, world):
    me = agent("control")
    for name, code in (("Calculator", "not_found"), ("N.*", "not_found"), ("in", "ambiguous")):
        assert me.error("hs_focus_app", name=name)["code"] == code
    assert "title" not in me.ok("hs_focus_app", name="note")["window"]
    assert front(world) == "Notes"
    assert agent("control", "read").ok("hs_focus_app", name="Safari")["window"]["title"] == "Example Domain"


def test_apps_are_hidden_and_one_that_stays_is_an_error(agent, world):
    me = agent("control")
    assert me.ok("apple_apps.hide", name="Notes") == {"hidden": ["Notes"]}
    me.ok("apple_windows.hide_app", name="Finder")
    assert me.ok("apple_windows.hide_others") == {"hidden": ["Terminal"]}
    assert [each["name"] for each in world.read("desktop")["apps"] if each.get("hidden")] == [
        "Finder",
        "Notes",
        "Terminal",
    ]
    change(world, "Safari", stubborn=True)
    assert me.error("apple_apps.hide", name="Safari")["message"] == "Safari did not hide."


def test_quitting_needs_approval_and_force_ends_an_app_that_ignores_it(agent, world):
    me = agent("protected")
    request = me.ask("apple_apps.quit", name="notes")
    assert (request.preview.warnings, app(world, "Notes")["pid"]) == ([], 503)
    expect("ok", request.approve())
    change(world, "Safari", stubborn=True)
    assert me.approved("apple_apps.force_quit", name="Safari") == {"quit": "Safari"}
    assert "pid" not in app(world, "Notes") | app(world, "Safari")


def test_quitting_takes_only_the_very_app_that_was_named(agent, world):
    me = agent("protected")
    add_app(world, "loginwindow", 510, bundle_id="com.apple.loginwindow", kind=0)
    add_app(world, "Safari", 511)
    for name, code in (("Note", "not_found"), ("Safari", "ambiguous"), ("loginwindow", "not_allowed")):
        assert me.error("apple_apps.force_quit", name=name)["code"] == code
    request = me.ask("apple_apps.force_quit", name="Notes")
    change(world, "Notes", pid=512)
    assert expect("error", request.approve())["error"]["code"] == "conflict"
    assert app(world, "Notes")["pid"] == 512


@pytest.mark.parametrize("name", ["Hammerspoon", "Terminal", "Tailscale", "Sample Console"])
def test_the_owner_is_told_when_quitting_cuts_the_link(agent, world, name):
    add_app(world, "Tailscale", 510, kind=0)
    add_app(world, "Sample Console", 511)
    change(world, processes=[{"pid": 520, "parent": 511, "program": "/opt/homebrew/bin/cloudflared"}])
    assert CUTS_LINK_WARNING in agent("protected").ask("apple_apps.quit", name=name).preview.warnings


def test_the_answer_comes_before_the_gateways_host_quits(agent, world):
    me = agent("protected", "observe")
    assert me.approved("apple_apps.quit", name="Terminal")["requested"] == "Terminal"
    assert app(world, "Terminal")["pid"] == 504
    while "pid" in app(world, "Terminal"):
        me.ok("apple_apps.is_running", name="Terminal")
