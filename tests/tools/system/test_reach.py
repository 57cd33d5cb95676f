"""What the owner's rules and limits see of the machine's actions."""

import pytest


@pytest.mark.parametrize(
    ("name", "arguments", "subject"),
    [
        ("hs_run_shortcut", {"name": "00000000-0000-4000-8000-000000000001"}, ("shortcut", "Sample Greeting")),
        ("hs_open_url", {"url": "https://Example.com:8443/page"}, ("host", "example.com")),
        ("hs_network", {"host": "EXAMPLE.com"}, ("host", "example.com")),
        ("hs_default_browser", {"bundleId": "com.google.chrome"}, ("app", "com.google.Chrome")),
    ],
)
def test_a_request_names_what_it_reaches(agent, name, arguments, subject):
    assert agent("protected").ask(name, **arguments).stored.subjects == [subject]


@pytest.mark.parametrize(
    ("name", "arguments", "limit"),
    [
        ("hs_run_shortcut", {"name": "Sample Greeting"}, "folder"),
        ("apple_system.run_shortcut", {"name": "Sample Greeting"}, "mailbox"),
        ("apple_system.eject_all_disks", {}, "folder"),
        ("apple_system.open_prefs", {}, "app"),
        ("apple_sysinfo.top_processes", {}, "app"),
        ("hs_list_shortcuts", {}, "app"),
        ("hs_open_url", {"url": "example.com"}, "app"),
    ],
)
def test_what_cannot_stay_within_an_agents_limits_is_refused(agent, name, arguments, limit):
    assert agent(places={limit: frozenset({"Sample"})}).error(name, **arguments)["code"] == "not_allowed"
