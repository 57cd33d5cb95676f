import re

import pytest

from gateway.checks import Subject, tunnel
from gateway.store.audit import Entry
from gateway.workers.applescript.failures import NOT_PERMITTED, classify
from gateway.workers.health import Health
from tests.support.edge import edge
from tests.support.owner import signed_in
from tests.support.privacy import access_denied


def checks(gateway):
    """By name, each check's state and its text."""
    page = signed_in(gateway).get("/status").text
    found = re.findall(r'(?s)data-state="(\w+)".*?<h3>(.*?)</h3>(.*?)</li>', page)
    return {name: (state, text) for state, name, text in found}


def test_each_permission_is_shown_as_it_is_with_its_fix(gateway, world):
    (world.home / "Library/Mail").mkdir(exist_ok=True)
    names = ("Accessibility", "Screen Recording", "Full Disk Access")
    found = checks(gateway)
    assert {found[name][0] for name in ("Hammerspoon", "AppleScript", *names)} == {"ok"}
    with world.edit("desktop") as desktop:
        desktop["permissions"] |= {"accessibility": False, "screen_recording": False}
    with access_denied(world.home / "Library/Mail"):
        found = checks(gateway)
    for name in names:
        assert (found[name][0], f"Security &gt; {name}" in found[name][1]) == ("fault", True)


def test_an_app_that_refused_automation_is_named(own):
    assert checks(own)["Automation"][0] == "unknown"
    error = classify("Notes", NOT_PERMITTED, "")
    own.store.audit.write(Entry(1, "tok", "apple_notes", result=error.code, reason=error.message))
    state, text = checks(own)["Automation"]
    assert (state, "control Notes" in text) == ("warning", True)


def test_a_worker_that_is_down_is_shown_with_its_fix(gateway, monkeypatch):
    monkeypatch.setattr(gateway.app.mac.hammerspoon, "health", lambda: Health("unavailable", "Gone.", "Open it."))
    state, text = checks(gateway)["Hammerspoon"]
    assert (state, "Gone." in text, "Open it." in text) == ("fault", True, True)


def tunnel_check(gateway, url):
    subject = Subject(gateway.settings.model_copy(update={"public_url": url}), gateway.store, gateway.app.mac)
    (check,) = gateway.on_loop(lambda: tunnel(subject))
    return check.state, f"{check.detail} {check.fix}"


@pytest.mark.parametrize(
    ("answer", "state", "told"),
    [
        (None, "ok", "answers"),
        ((502, [], b""), "fault", "Start the tunnel"),
        ((200, [], b"<html>"), "fault", "not the gateway's"),
        ((403, [("cf-mitigated", "challenge")], b""), "fault", "bot protection"),
        ((302, [("Location", "/login")], b""), "fault", "access rule"),
        ((421, [], b""), "fault", "keep the Host"),
        ((99, [], b""), "fault", "does not answer"),
    ],
)
def test_the_tunnel_is_checked_at_the_public_address(gateway, answer, state, told):
    with edge(answer) as mock:
        mock.upstream = gateway.settings.port
        found, text = tunnel_check(gateway, mock.url)
    assert (found, told in text) == (state, True), text


def test_without_a_public_address_the_owner_is_told_how_to_get_one(gateway):
    state, text = checks(gateway)["Public address"]
    assert (state, "set <code>public_url</code>" in text) == ("warning", True)
