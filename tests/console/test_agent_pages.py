import re

import pytest

from gateway.agents import PRESETS
from tests.support.agents import TestAgent
from tests.support.notes import ask_to_mail
from tests.support.owner import signed_in
from tests.support.passkeys import enrol

BEFORE = {
    "scope": ["observe", "read"],
    "apps": "some",
    "tool": ["apple_notes", "apple_mail.send"],
    "calls_per_minute": "10",
    "protected_per_minute": "2",
    "dry_run": "on",
    "calendar": "Work\r\nHome, shared\r\n",
}


def test_an_agent_is_made_from_a_preset_and_widened_with_a_passkey(own, page):
    enrol(page, own)
    watcher = own.agent("capture")
    page.goto(f"{own.url}/agents/new")
    page.get_by_label("Name").fill("From a preset")
    page.get_by_role("link", name="Assistant").click()
    page.get_by_role("button", name="Create").click()
    token, made = page.inner_text("#token"), own.store.agents.named("From a preset")
    assert made.grant.tiers == PRESETS["assistant"]
    assert TestAgent(own, made, None, token).ok("hs_list_windows")["items"]
    assert own.store.tokens.on_screen_until(watcher.record.id) > made.created_at

    page.goto(f"{own.url}/agents/{made.id}/edit")
    page.get_by_label("See your screen").check()
    page.get_by_role("button", name="Save").click()
    assert "See your screen" in page.inner_text(".gains")
    page.get_by_role("button", name="Allow").click()
    page.wait_for_url(f"**/agents/{made.id}")
    assert "capture" in own.store.agents.get(made.id).grant.scopes

    page.get_by_role("button", name="Pause all").click()
    page.get_by_text("All agents are paused").wait_for()
    assert watcher.error("gateway.status")["code"] == "paused"
    page.get_by_role("button", name="Resume all").click()
    page.get_by_role("button", name="Pause all").wait_for()
    assert (page.url, own.store.state.paused) == (f"{own.url}/agents/{made.id}", False)


def test_saving_the_edit_form_untouched_changes_nothing(own, page):
    tools = frozenset({"apple_notes", "apple_mail.send", "hs_list_windows", "gateway"})
    limits = {"places": {"folder": frozenset({"~/Documents/A, B", "~/<b>"})}, "protected_per_minute": 0}
    me = own.agent("read", tools=tools, expires_at=4e9, dry_run=True, one_time_codes=True, **limits)
    page.goto(own.store.sign_in.new_link(own.url))
    page.goto(f"{own.url}/agents/{me.record.id}/edit")
    page.get_by_role("button", name="Save").click()
    page.wait_for_url(f"**/agents/{me.record.id}")
    assert own.store.agents.get(me.record.id).grant == me.record.grant


@pytest.mark.parametrize(
    ("change", "gain"),
    [
        ({"scope": "read"}, None),
        ({"tool": "apple_notes.list"}, None),
        ({"expires": "1h"}, None),
        ({"calls_per_minute": "9", "protected_per_minute": "0"}, None),
        ({"calendar": " Home, shared ", "mailbox": "INBOX"}, None),
        ({"calendar": "Work\nFamily"}, "Reach “Family” among your calendars"),
        ({"calendar": ""}, "Reach all calendars"),
        ({"calendar": "ALL"}, "Reach all calendars"),
        ({"scope": "write"}, "Add things"),
        ({"apps": "all"}, "Use all tools"),
        ({"tool": "apple_mail"}, "Use apple_mail"),
        ({"expires": "30d"}, "in 30 days"),
        ({"expires": "never"}, "until you revoke it"),
        ({"calls_per_minute": ""}, "30 calls a minute, up from 10"),
        ({"protected_per_minute": "3"}, "3 protected requests"),
        ({"dry_run": []}, "for real"),
        ({"one_time_codes": "on"}, "one-time codes"),
    ],
)
def test_an_edit_takes_presence_only_if_it_widens(own, skip_ahead, change, gain):
    owner = signed_in(own)
    owner.post("/agents", data=BEFORE | {"csrf": owner.csrf, "name": "Edited", "expires": "1d"})
    before = own.store.agents.named("Edited")
    skip_ahead(601)
    response = owner.post(f"/agents/{before.id}/edit", data=BEFORE | change | {"csrf": owner.csrf})
    assert (own.store.agents.get(before.id) == before) == (gain is not None)
    assert gain in response.text if gain else response.status_code == 303


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "<b>"}, "cannot be an agent"),
        ({"scope": []}, "Tick at least one thing"),
        ({"scope": "blocked"}, "not a tier"),
        ({"tool": ""}, "Tick at least one tool"),
        ({"tool": "apple_note"}, "Did you mean apple_notes"),
        ({"calls_per_minute": "0"}, "Calls a minute cannot be"),
        ({"expires": "soon"}, "not an expiry"),
    ],
)
def test_a_bad_form_names_its_fault_and_makes_nothing(own, change, cause):
    owner, before = signed_in(own), own.store.agents.all()
    response = owner.post("/agents", data=BEFORE | {"csrf": owner.csrf, "name": "Bad"} | change)
    assert (response.status_code, cause in response.text, own.store.agents.all()) == (409, True, before)


def test_an_agents_page_shows_its_allowance_and_each_tokens_decisions(own):
    me = own.agent("protected", calls_per_minute=20)
    second = TestAgent(own, me.record, *own.store.tokens.issue(me.record.id, shown=False))
    ask_to_mail(me, "One").approve()
    ask_to_mail(me, "Two").deny()
    ask_to_mail(second, "Three").deny()
    text = " ".join(re.sub("<[^>]+>", " ", signed_in(own).get(f"/agents/{me.record.id}").text).split())
    assert f"{me.token_id} 1 approved, 1 denied" in text
    assert f"{second.token_id} 0 approved, 1 denied" in text
    assert "3 used, 17 left" in text
    assert "Last used just now" in text


def test_approving_for_a_paused_agent_keeps_the_request_for_later(own):
    owner, request = signed_in(own), ask_to_mail(own.agent())
    own.store.state.set_paused(True)
    assert "Resume it" in owner.post(f"{request.url}/approve", data={"csrf": owner.csrf}).text
    assert request.stored.status == "pending"
