import sqlite3
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from gateway.agents import Tier
from gateway.calls.approvals import MAX_OPEN
from gateway.errors import OwnerError
from gateway.store import Store
from tests.support.agents import expect, http_client
from tests.support.notes import ask_to_mail, new_note, note_titles, sent_mail
from tests.support.owner import signed_in


def code(answer):
    return expect("error", answer)["error"]["code"]


def approve_unseen(gateway, request, and_then):
    """Approves and makes another change in one step, so that the server cannot run it in between."""
    with gateway.store.db.transaction():
        gateway.store.approvals.decide(request.id, True, "in a test")
        and_then()


def test_twenty_simultaneous_approvals_run_a_request_once(gateway, agent, world):
    request, owner = ask_to_mail(agent()), signed_in(gateway)

    def approve(number):
        if number % 2:
            return owner.post(f"/approvals/{request.id}/approve", data={"csrf": owner.csrf}).status_code == 303
        try:
            with Store(gateway.home) as store:
                return bool(store.approvals.decide(request.id, True, "at the Mac"))
        except OwnerError:
            return False

    with ThreadPoolExecutor(20) as pool:
        assert sum(pool.map(approve, range(20))) == 1
    expect("ok", request.wait())
    assert len(sent_mail(world)) == 1


def test_simultaneous_identical_calls_share_one_request_and_one_charge(agent):
    me = agent()
    with ThreadPoolExecutor(8) as pool:
        assert len({request.id for request in pool.map(lambda _: ask_to_mail(me), range(8))}) == 1
    assert me.ok("gateway.status")["allowance"]["protected"]["used"] == 1


def test_confirm_true_is_accepted_and_means_nothing(agent, world):
    me = agent()
    assert ask_to_mail(me).id == ask_to_mail(me, confirm=True).id
    assert sent_mail(world) == []


def test_the_link_and_an_agents_token_neither_show_nor_approve_a_request(gateway, agent):
    me = agent()
    request = ask_to_mail(me, body="Private words")
    for client in (http_client(gateway.url), me.http):
        for name in ("mac-gateway", f"mac-gateway-{gateway.settings.port}"):
            client.cookies.set(name, me.token)
        assert "Private words" not in client.get(request.url).text + client.get("/").text
        assert client.post(f"{request.url}/approve", data={"csrf": me.token}).status_code == 403
        assert client.post("/sign-in", data={"link": me.token}).status_code == 403
    assert request.stored.status == "pending"


def test_another_agent_can_neither_collect_nor_cancel_a_request(agent):
    request, other = ask_to_mail(agent()), agent()
    assert other.error("gateway.cancel", approval_id=request.id)["code"] == "not_found"
    assert ask_to_mail(other).id != request.id
    expect("ok", request.approve())
    unknown = other.error("gateway.wait", approval_id="req_0", seconds=0)
    assert other.error("gateway.wait", approval_id=request.id, seconds=0) == unknown


def test_a_denial_runs_nothing_and_carries_the_owners_note(gateway, agent, world):
    request = ask_to_mail(agent())
    error = expect("error", request.deny("Ask me tomorrow"))["error"]
    assert (error["code"], "Ask me tomorrow" in error["message"]) == ("denied", True)
    with pytest.raises(OwnerError, match="denied"):
        gateway.store.approvals.decide(request.id, True, "in a test")
    assert sent_mail(world) == []


def test_a_request_expires_after_thirty_minutes(gateway, agent, world, skip_ahead):
    me = agent()
    request = ask_to_mail(me)
    skip_ahead(29 * 60)
    expect("pending", request.wait(0))
    skip_ahead(61)
    with pytest.raises(OwnerError, match="expired"):
        gateway.store.approvals.decide(request.id, True, "in a test")
    assert code(request.wait()) == "expired"
    assert "expired" in [row["result"] for row in me.audit() if row["tool"] == "apple_mail"]
    assert sent_mail(world) == []


def test_revoking_an_agent_cancels_even_what_was_just_approved(gateway, agent, world):
    me = agent()
    waiting, approved = ask_to_mail(me), ask_to_mail(me, body="Another")
    approve_unseen(gateway, approved, lambda: gateway.store.agents.set_status(me.record, "revoked"))
    assert (waiting.stored.status, approved.stored.status) == ("cancelled", "cancelled")
    assert me.post("tools/list").status_code == 401
    assert sent_mail(world) == []


@pytest.mark.parametrize(
    ("change", "result"),
    [
        ({"tiers": frozenset({Tier.READ})}, "not_allowed"),
        ({"tools": frozenset({"apple_notes"})}, "not_allowed"),
        ({"dry_run": True}, "dry_run"),
    ],
)
def test_the_grant_is_checked_again_on_approval(gateway, agent, world, change, result):
    me = agent()
    request = ask_to_mail(me)
    gateway.store.agents.edit(me.record, replace(me.record.grant, **change))
    answer = request.approve()
    assert answer.get("error", {"code": answer["status"]})["code"] == result
    assert sent_mail(world) == []


def test_nothing_approved_runs_during_a_pause(gateway, agent, world):
    request = ask_to_mail(agent())
    approve_unseen(gateway, request, lambda: gateway.store.state.set_paused(True))
    gateway.on_loop(
        lambda: gateway.app.changes.until(lambda: gateway.app.store.approvals.get(request.id).finished_at, 20)
    )
    gateway.store.state.set_paused(False)
    assert code(request.wait()) == "paused"
    assert sent_mail(world) == []


def test_a_target_that_changed_meanwhile_is_left_alone(agent):
    me = agent()
    note = new_note(me, "Changing")
    request = me.ask("apple_notes.delete", title="Changing")
    me.ok("apple_notes.append", id=note, text="Something worth keeping")
    assert code(request.approve()) == "conflict"
    assert "Changing" in note_titles(me)


def test_an_approval_binds_to_the_target_that_the_owner_saw_and_not_to_its_name(agent):
    me = agent()
    new_note(me, "Twin", "first")
    request = me.ask("apple_notes.delete", title="Twin")
    second = new_note(me, "Twin", "second")
    expect("ok", request.approve())
    assert me.ok("apple_notes.read", title="Twin")["id"] == second


def test_a_cancelled_request_cannot_be_approved_and_a_finished_one_cannot_be_cancelled(gateway, agent, world):
    me = agent()
    request = ask_to_mail(me)
    me.ok("gateway.cancel", approval_id=request.id)
    with pytest.raises(OwnerError, match="cancelled"):
        request.approve()
    again = ask_to_mail(me)
    expect("ok", again.approve())
    assert me.error("gateway.cancel", approval_id=again.id)["code"] == "conflict"
    assert len(sent_mail(world)) == 1


def run_uncollected(gateway, request):
    owner = signed_in(gateway)
    owner.post(f"/approvals/{request.id}/approve", data={"csrf": owner.csrf})
    gateway.on_loop(
        lambda: gateway.app.changes.until(lambda: gateway.app.store.approvals.get(request.id).finished_at, 20)
    )


def test_an_identical_call_collects_the_result_once_and_after_that_is_a_marked_repeat(gateway, agent, world):
    me = agent()
    first = ask_to_mail(me)
    run_uncollected(gateway, first)
    collected = me.call("apple_mail.send", body="Sample text.", subject="Sample", to="someone@example.com")
    assert expect("ok", collected)["completed_at"]
    assert ask_to_mail(me).stored.repeat_of == first.id
    assert len(sent_mail(world)) == 1


def test_after_five_minutes_only_wait_collects_a_result(gateway, agent, skip_ahead):
    me = agent()
    first = ask_to_mail(me)
    run_uncollected(gateway, first)
    skip_ahead(301)
    assert ask_to_mail(me).stored.repeat_of == first.id
    expect("ok", first.wait())


def test_open_requests_are_capped_for_each_agent(agent):
    me = agent()
    for number in range(MAX_OPEN):
        ask_to_mail(me, body=str(number))
    assert me.error("apple_mail.send", to="a@example.com", subject="One more", body="x")["code"] == "rate_limited"
    ask_to_mail(agent())


def test_a_locked_database_refuses_changes_and_service_resumes_by_itself(gateway, agent):
    me = agent()
    me.ok("apple_volume.set", level=10)
    with sqlite3.connect(gateway.home / "gateway.db", isolation_level=None) as other:
        other.execute("BEGIN IMMEDIATE")
        assert me.error("apple_volume.set", level=90)["code"] == "unavailable"
        other.execute("ROLLBACK")
    assert me.ok("apple_volume.get")["volume"] == 10


@pytest.mark.parametrize("secret", ["link", "token"])
def test_unsafe_calls_are_held_back_while_a_secret_may_be_on_screen(gateway, agent, skip_ahead, secret):
    me = agent()
    request = me.ask("hs_eval", code="return 1")
    if secret == "link":
        gateway.store.sign_in.new_link(gateway.url)
    else:
        gateway.store.tokens.issue(agent().record.id, shown=True)
    assert code(request.approve()) == "unavailable"
    assert me.error("hs_eval", code="return 2")["retry_after"] <= (120 if secret == "link" else 300)
    skip_ahead(121 if secret == "link" else 301)
    me.approved("hs_eval", code="return 3")


def test_an_agents_own_new_token_does_not_hold_it_back(gateway, agent):
    me = agent()
    gateway.store.tokens.issue(me.record.id, shown=True)
    request = me.ask("hs_eval", code="return 1")
    assert any("whole Mac" in warning for warning in request.preview.warnings)
    expect("ok", request.approve())
