"""Calls that come twice, or just as the owner changes their mind."""

import asyncio
from dataclasses import replace

import pytest

from gateway.agents import Tier
from gateway.calls import path
from gateway.calls.jobs import Jobs
from gateway.errors import CallError, LostInFlight, OwnerError
from tests.calls.test_batch import mail, step
from tests.support.notes import new_note, note_titles, sent_mail
from tests.support.places import allow, approve_for

LETTER = {"to": "someone@example.com", "subject": "Sample", "body": "Sample text."}


def test_a_grant_for_looking_does_not_cover_changing(start_gateway):
    me = start_gateway(protected=["hs_audio_volume"]).agent()
    approve_for(me.ask("hs_audio_volume"), 900)
    me.ok("hs_audio_volume", direction="input")
    me.ask("hs_audio_volume", direction="input", muted=False)


def test_collecting_twice_does_not_send_again_under_the_new_grant(agent, gateway, world):
    me = agent()
    approve_for(request := me.ask("apple_mail.send", **LETTER), 900)
    gateway.store.db.execute("UPDATE approvals SET delivered = 0 WHERE id = ?", (request.id,))
    answers = [me.call("apple_mail.send", **LETTER) for _ in range(2)]
    assert ([each.get("duplicate") for each in answers], len(sent_mail(world))) == ([None, True], 1)


def test_a_batch_that_failed_partway_says_what_ran_and_is_not_run_twice(agent, world):
    me = agent()
    calls = [step("apple_notes.create", title="Once"), step("apple_notes.read", title="No such note")]
    first, second = (me.call("gateway.batch", calls=calls) for _ in range(2))
    assert (note_titles(me).count("Once"), second["duplicate"]) == (1, True)
    assert "took effect" in first["error"]["hint"]


def test_a_batch_under_a_rule_is_refused_whole_if_the_allowance_would_run_out(agent, world):
    me = agent(protected_per_minute=1)
    allow(me, "apple_mail.send", recipient=LETTER["to"])
    assert (me.error("gateway.batch", calls=[mail("One"), mail("Two")])["code"], sent_mail(world)) == (
        "rate_limited",
        [],
    )


def test_a_kept_result_is_withheld_once_the_agent_may_not_read(agent, gateway):
    me = agent()
    calls = [mail(), step("apple_notes.read", id=new_note(me))]
    request = me.ask("gateway.batch", calls=calls)
    assert request.approve()["status"] == "ok"
    gateway.store.db.execute("UPDATE approvals SET delivered = 0 WHERE id = ?", (request.id,))
    gateway.store.agents.edit(me.record, replace(me.record.grant, tiers=frozenset({Tier.PROTECTED})))
    assert me.error("gateway.batch", calls=calls)["code"] == request.wait()["error"]["code"] == "not_allowed"


def test_a_change_that_waits_for_its_turn_is_not_made_after_a_pause(agent, gateway):
    me, app = agent(), gateway.app
    before = me.ok("apple_volume.get")

    async def pause_while_it_waits():
        turns = app.mac.hammerspoon._shares._own[me.record.id]
        held = turns._free
        for _ in range(held):
            await turns.take(0, 1)
        caller = app.store.tokens.authenticate(me.token)
        waiting = asyncio.create_task(app.calls.call(caller, "apple_volume", {"action": "up"}))
        await asyncio.sleep(0)
        app.store.agents.set_status(me.record, "paused")
        for _ in range(held):
            turns.release()
        return (await waiting).result, turns._free == held

    assert gateway.on_loop(pause_while_it_waits) == ("paused", True)
    assert agent().ok("apple_volume.get") == before


def test_no_request_is_stored_for_an_agent_that_was_revoked_while_it_asked(agent, gateway, monkeypatch):
    me = agent()

    async def revoke(*_):
        gateway.app.store.agents.set_status(me.record, "revoked")
        return []

    monkeypatch.setattr(path, "advice_on", revoke)
    caller = gateway.store.tokens.authenticate(me.token)
    outcome = gateway.on_loop(lambda: gateway.app.calls.call(caller, "apple_mail", LETTER | {"action": "send"}))
    assert (outcome.result, gateway.store.approvals.open(me.record.id)) == ("not_allowed", [])


@pytest.mark.parametrize(
    ("breaks", "error", "code"),
    [
        ("get", LostInFlight("timeout", "Lost."), "timeout"),
        ("set", CallError("unavailable", "Not sent.", ""), "unavailable"),
        ("set", LostInFlight("timeout", "Lost."), "outcome_unknown"),
    ],
)
def test_an_outcome_is_unknown_only_once_a_change_was_sent(agent, gateway, monkeypatch, breaks, error, code):
    send = gateway.app.mac.applescript.send

    async def failing(who, event, deadline):
        if event.command == breaks:
            raise error
        return await send(who, event, deadline)

    monkeypatch.setattr(gateway.app.mac.applescript, "send", failing)
    assert agent().error("apple_system.dark_mode")["code"] == code


def test_the_audit_log_is_neither_blinded_by_padding_nor_given_a_secret(agent):
    me = agent()
    me.ok("apple_volume.set", **{f"unused{number}": None for number in range(200)}, level=7)
    me.error("gateway.wait", approval_id=me.token)
    assert (me.audit()[0]["arguments"]["level"], "mgw_" in str(me.audit())) == (7, False)


def test_the_audit_log_shows_each_term_that_an_edit_widened(agent, gateway):
    me = agent("read", calls_per_minute=None, protected_per_minute=None)
    gateway.store.agents.edit(me.record, replace(me.record.grant, calls_per_minute=90, one_time_codes=True))
    (row,) = gateway.store.audit.read(me.name, last=1)
    assert row["reason"].endswith("read, 90 calls a minute, with one-time codes shown.")


def test_a_fault_in_the_gateway_leaves_an_audit_row(agent, monkeypatch):
    me = agent()
    monkeypatch.setattr(Jobs, "make", lambda *_: 1 / 0)
    assert me.error("apple_volume.get")["code"] == "unavailable"
    assert [row["result"] for row in me.audit()] == ["unavailable"]


def test_a_fault_in_a_background_loop_does_not_end_the_server(start_gateway, monkeypatch):
    gateway = start_gateway()
    approvals = gateway.app.store.approvals

    def broken():
        del approvals.due
        raise ValueError

    async def unwritable():
        return object()

    gateway.app.errands["odd"] = unwritable
    with pytest.raises(OwnerError, match="met a fault"):
        gateway.store.errands.ask("odd", 2)
    monkeypatch.setattr("gateway.app.RESTART_SECONDS", 0)
    approvals.due = broken
    assert gateway.agent().ask("apple_mail.send", **LETTER).approve()["status"] == "ok"
