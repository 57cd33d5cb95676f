from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.agents import SCOPES
from gateway.calls.approvals import MAX_OPEN
from gateway.errors import OwnerError
from gateway.simulator.events.backend import journal_path
from gateway.simulator.samples.messages import COLLEAGUE, FRIEND, STRANGER
from gateway.tools import waiting
from gateway.tools.mail import composing
from gateway.tools.registry import declared_actions
from tests.support import mail
from tests.support.notes import sent_mail
from tests.support.places import allow, approve_for, limits

NOTES = "~/Documents/Sample notes.txt"
LETTER = {"to": "a@example.com", "subject": "Sample", "body": "Sample text."}


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(composing, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(waiting, "PATIENCE", 0)


def test_a_timed_grant_covers_calls_like_the_approved_one_and_the_log_names_it(agent, gateway, world):
    me = agent()
    approve_for(me.ask("apple_mail.send", **LETTER), 900)
    me.ok("apple_mail.send", **LETTER | {"to": "A@Example.com", "body": "Another."})
    (rule,) = gateway.store.rules.live(me.record.id)
    assert (len(sent_mail(world)), rule.id in me.audit()[-1]["reason"]) == (2, True)
    for more in ({"cc": "a@example.com"}, {"bcc": "b@example.com"}, {"attachments": NOTES}):
        me.ask("apple_mail.send", **LETTER, **more)
    agent().ask("apple_mail.send", **LETTER)


def test_attachments_come_only_from_the_named_folder(agent):
    me = agent()
    allow(me, "apple_mail.send", recipient="a@example.com", attachments="Documents/Sample project")
    me.ok("apple_mail.send", **LETTER, attachments="~/Documents/Sample project/Plan.md")
    me.ask("apple_mail.send", **LETTER, attachments="~/Documents/Sample project/../Sample notes.txt")


def test_forwarding_and_replying_carry_nothing_that_the_rule_does_not_name(agent):
    me = agent()
    for action in ("apple_mail.forward", "apple_mail.reply"):
        allow(me, action, recipient="colleague@example.com", mailbox="inbox")
    me.ok("apple_mail.forward", id=mail.REPORT, to="colleague@example.com", text_only=True)
    me.ok("apple_mail.reply", id=mail.REPORT, body="Sample")
    me.ask("apple_mail.forward", id=mail.REPORT, to="colleague@example.com")
    me.ask("apple_mail.forward", id=mail.RECEIPT, to="colleague@example.com")
    me.ask("apple_mail.reply", id=mail.REPORT, body="Sample", all=True)
    allow(me, "apple_mail.forward", recipient="a@example.com", mailbox="inbox", attachments="mailbox:inbox")
    me.ok("apple_mail.forward", id=mail.REPORT, to="a@example.com")


def test_a_rule_takes_addresses_as_a_mail_app_shows_them(agent):
    me = agent()
    allow(me, "apple_mail.send", recipient='"Sender, Sample" <a@example.com>, b@example.com')
    me.ok("apple_mail.send", **LETTER | {"to": "a@example.com, b@example.com"})


def test_a_group_needs_each_of_its_members_named(agent):
    me = agent()
    allow(me, "apple_messages.send", recipient=[COLLEAGUE, FRIEND])
    me.ask("apple_messages.send", to="Sample hikers", text="One")
    allow(me, "apple_messages.send", recipient=[COLLEAGUE, FRIEND, STRANGER])
    me.ok("apple_messages.send", to="Sample hikers", text="Two")


def test_a_rule_gives_no_tier_and_rate_limits_still_apply(agent):
    reader, hasty = agent("read"), agent(protected_per_minute=1)
    for me in (reader, hasty):
        allow(me, "apple_mail.send", recipient="a@example.com")
    assert reader.error("apple_mail.send", **LETTER)["code"] == "not_allowed"
    hasty.ok("apple_mail.send", **LETTER)
    assert hasty.error("apple_mail.send", **LETTER | {"body": "Again"})["code"] == "rate_limited"


def test_unsafe_takes_no_standing_rule_and_a_grant_of_half_an_hour_at_most(agent):
    me = agent()
    with pytest.raises(OwnerError, match="No standing rule"):
        allow(me, "apple_keyboard.copy", app="Safari")
    request = me.ask("apple_keyboard.copy", app="Safari")
    with pytest.raises(OwnerError, match="30 minutes"):
        approve_for(request, 3600)
    assert request.stored.status == "pending"
    approve_for(request, 1800)
    me.ok("apple_keyboard.copy", app="502")
    me.ask("apple_keyboard.copy", app="Notes")


ADDRESSES = st.sampled_from(["a@example.com", "aa@example.com", "a@example.com.example.org", "a+b@example.com"])


@settings(max_examples=20)
@given(
    granted=ADDRESSES,
    second=ADDRESSES,
    field=st.sampled_from(["to", "cc", "bcc"]),
    seconds=st.integers(60, 86400),
    revoked=st.booleans(),
)
def test_no_grant_covers_a_second_recipient_or_outlives_its_time_or_its_agent(
    agent, gateway, skip_ahead, granted, second, field, seconds, revoked
):
    me, letter = agent(), LETTER | {"to": granted}
    approve_for(me.ask("apple_mail.send", **letter), seconds)
    if second != granted:
        me.ask("apple_mail.send", **letter | {field: f"{granted}, {second}" if field == "to" else second})
    skip_ahead(seconds - 30)
    me.ok("apple_mail.send", **letter | {"body": "In time"})
    if revoked:
        gateway.store.agents.set_status(me.record, "revoked")
        me = agent(name=me.name)
    else:
        skip_ahead(30)
    me.ask("apple_mail.send", **letter | {"body": "Too late"})


CALLS = [
    ("hs_list_windows", {}),
    ("apple_volume.set", {"level": 30}),
    ("apple_volume.set", {"level": 300}),
    ("hs_audio_volume", {"direction": "input", "muted": False}),
    ("apple_screenshot.full", {}),
    ("hs_focus_app", {"name": "Safari"}),
    ("apple_finder.reveal", {"path": NOTES}),
    ("apple_keyboard.copy", {}),
    ("apple_system.logout", {}),
    ("apple_finder.read_file", {"path": NOTES}),
    ("apple_finder.set_wallpaper", {"path": "~/Pictures/Sample picture.png"}),
    ("apple_finder.delete", {"path": "~/Documents/None.txt"}),
    ("apple_mail.read_body", {"id": mail.PICNIC}),
    ("apple_mail.send", LETTER),
    ("apple_mail.send", LETTER | {"cc": "b@example.com"}),
    ("gateway.undo", {}),
]


@settings(max_examples=15)
@given(
    lacking=st.frozensets(st.sampled_from(list(SCOPES)), max_size=2),
    places=st.sampled_from([{}, limits(folder="Desktop"), limits(mailbox="Receipts"), limits(app="Mail")]),
    ruled=st.booleans(),
    dry_run=st.booleans(),
    protected_per_minute=st.sampled_from([100, 2, 0]),
)
def test_explain_agrees_with_the_real_call(agent, gateway, lacking, places, ruled, dry_run, protected_per_minute):
    me = agent(*SCOPES.keys() - lacking, places=places, dry_run=dry_run, protected_per_minute=protected_per_minute)
    if ruled:
        allow(me, "apple_mail.send", recipient="a@example.com")
    for name, arguments in CALLS:
        tool, _, action = name.partition(".")
        question = me.record.id, tool, arguments | ({"action": action} if action else {})
        said = gateway.on_loop(partial(gateway.app.for_owner.explain, *question))
        answer = me.call(name, **arguments)
        expected = {"run": "ok", "ask": "pending", "dry_run": "dry_run", "refuse": "error"}[said["decision"]]
        assert (expected, said.get("code")) == (answer["status"], answer.get("error", {}).get("code")), name


def test_explain_knows_when_too_many_requests_are_waiting(agent, gateway):
    me = agent()
    for number in range(MAX_OPEN):
        me.ask("apple_mail.send", **LETTER | {"body": str(number)})
    said = gateway.on_loop(
        lambda: gateway.app.for_owner.explain(me.record.id, "apple_mail", LETTER | {"action": "send"})
    )
    assert said["code"] == me.error("apple_mail.send", **LETTER)["code"] == "rate_limited"


def test_explaining_an_action_that_makes_no_plan_changes_nothing(agent, gateway, world):
    def state():
        found = {
            path: path.read_bytes()
            for path in world.home.rglob("*")
            if path.is_file() and path.suffix != ".lock" and path != journal_path(world)
        }
        return found, {path for path in gateway.home.rglob("*") if path.is_file()}

    me, explained = agent(), 0
    samples = {
        "path": NOTES,
        "name": "Notes",
        "level": 5,
        "key": "sample",
        "value": "Sample",
        "text": "Sample",
        "query": "Sample",
    }
    before = state()
    for action in declared_actions():
        if not action.plans and samples.keys() >= set(action.signature.required):
            given = {name: samples[name] for name in action.signature.required} | (
                {"action": action.name} if action.name else {}
            )
            said = gateway.on_loop(partial(gateway.app.for_owner.explain, me.record.id, action.tool, given))
            explained += said["decision"] == "run"
    assert explained > 80
    assert state() == before
