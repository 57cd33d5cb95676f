from gateway.tools import links
from tests.support.machine import machine


def test_a_page_opens_in_the_browser_that_the_owner_saw(agent, world):
    me = agent("protected")
    request = me.ask("hs_open_url", url="example.com/a b")
    assert request.preview.facts == {"URL": "https://example.com/a%20b", "Browser": "com.apple.Safari"}
    machine(world, default_handlers={"http": "com.google.Chrome"})
    assert world.read("opened") == []
    request.approve()
    me.approved("hs_open_url", url="https://example.com/", bundleId="COM.google.chrome")
    assert [(each["app"], *each["urls"]) for each in world.read("opened")] == [
        ("com.apple.Safari", "https://example.com/a%20b"),
        ("com.google.Chrome", "https://example.com/"),
    ]


def test_other_schemes_the_gateway_and_other_apps_are_refused(gateway, agent, world):
    me = agent("protected")
    for url in ("file:///Sample", "shortcuts://run-shortcut?name=Sample", gateway.url):
        assert me.error("hs_open_url", url=url)["code"] == "not_allowed"
    assert me.error("hs_open_url", url="https://example.com/", bundleId="com.apple.Terminal")["code"] == "not_found"
    assert me.error("hs_default_browser", bundleId="com.apple.Terminal")["code"] == "not_found"
    assert world.read("opened") == []


def test_the_default_browser_is_read_freely_and_changed_with_approval(agent, world):
    assert agent("observe").ok("hs_default_browser")["browser"] == "com.apple.safari"
    agent("protected").approved("hs_default_browser", bundleId="com.google.Chrome")
    assert machine(world)["default_handlers"]["https"] == "com.google.Chrome"


def test_what_macos_does_not_do_is_an_error(agent, world, monkeypatch):
    monkeypatch.setattr(links, "CONFIRM_SECONDS", 0.05)
    machine(world, stuck=True)
    me = agent("protected")
    assert me.ask("hs_default_browser", bundleId="com.google.Chrome").approve()["error"]["code"] == "permission_needed"
    assert me.ask("hs_open_url", url="example.com").approve()["error"]["code"] == "failed"
