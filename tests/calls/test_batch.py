import pytest

from gateway.errors import OwnerError
from tests.support.agents import expect
from tests.support.events import arrange
from tests.support.notes import new_note, note_titles, sent_mail


def step(full_name, **arguments):
    tool, _, action = full_name.partition(".")
    return {"tool": tool, "arguments": {"action": action, **arguments} if action else arguments}


def mail(body="Sample text."):
    return step("apple_mail.send", to="someone@example.com", subject="Sample", body=body)


def statuses(steps):
    return [each["status"] for each in steps]


def test_one_approval_runs_every_step_in_order_and_each_is_charged_and_audited(agent, world):
    me = agent()
    before = me.ok("apple_volume.get")
    request = me.ask(
        "gateway.batch", calls=[step("apple_volume.set", level=7), mail("One"), mail("Two"), step("apple_volume.get")]
    )
    assert [each.preview.facts.get("Body") for each in request.stored.steps] == [None, "One", "Two", None]
    assert {"One", "Two"} <= set(request.preview.facts.values())
    assert (me.ok("apple_volume.get"), sent_mail(world)) == (before, [])
    steps = expect("ok", request.approve())["result"]["steps"]
    assert (statuses(steps), steps[3]["result"]["volume"]) == (["ok"] * 4, 7)
    assert [each["content"] for each in sent_mail(world)] == ["One", "Two"]
    allowance = me.ok("gateway.status")["allowance"]
    assert (allowance["calls"]["used"], allowance["protected"]["used"]) == (6, 1)
    story = [
        row["result"] for row in me.audit() if row.get("approval_id") == request.id and row["tool"] == "apple_mail"
    ]
    assert story == ["planned", "planned", "ok", "ok"]


def test_a_batch_that_needs_no_approval_runs_at_once(agent):
    me = agent("control", "write", "observe")
    calls = [step("apple_notes.create", title="Batched"), step("apple_volume.set", level=9)]
    assert statuses(me.ok("gateway.batch", calls=calls)["steps"]) == ["ok", "ok"]
    assert me.call("gateway.batch", calls=calls)["duplicate"]
    assert (note_titles(agent()).count("Batched"), me.ok("apple_volume.get")["volume"]) == (1, 9)


def test_an_unticked_step_does_not_run_even_if_its_target_has_gone(gateway, agent, world):
    me = agent()
    note = new_note(me)
    request = me.ask("gateway.batch", calls=[mail("One"), step("apple_notes.delete", id=note), mail("Three")])
    me.ok("apple_notes.append", id=note, text="Changed")
    for skip in ([0, 1, 2], [3], [-1]):
        with pytest.raises(OwnerError, match="Leave out only"):
            gateway.store.approvals.decide(request.id, True, "in a test", skip=skip)
    gateway.command("approvals", "approve", request.id, "--skip", "1", "2")
    assert statuses(request.wait()["result"]["steps"]) == ["skipped", "skipped", "ok"]
    assert [each["content"] for each in sent_mail(world)] == ["Three"]


def test_it_stops_at_the_first_failure_and_says_what_became_of_each_step(agent, world):
    me = agent()
    request = me.ask("gateway.batch", calls=[mail("One"), step("apple_notes.delete", id=new_note(me)), mail("Three")])
    arrange(world, "Notes", ignores_writes=True)
    error = expect("error", request.approve())["error"]
    assert (error["code"], statuses(error["steps"])) == ("failed", ["ok", "error", "not_run"])
    assert len(sent_mail(world)) == 1


def test_no_step_runs_if_a_later_target_has_changed(agent, world):
    me = agent()
    note = new_note(me)
    request = me.ask("gateway.batch", calls=[mail(), step("apple_notes.delete", id=note)])
    me.ok("apple_notes.append", id=note, text="Changed")
    assert (request.approve()["error"]["code"], sent_mail(world)) == ("conflict", [])


@pytest.mark.parametrize(
    ("tiers", "calls", "code", "words"),
    [
        ("control", [mail()], "not_allowed", "Step 2: This call of apple_mail.send needs the protected tier"),
        ("control protected", [step("hs_eval", code="return 1")], "not_allowed", "Step 2"),
        ("control protected", [step("apple_notes.delete", title="No such note")], "not_found", "Step 2"),
        ("control", [step("apple_volume.set", level="loud")], "invalid_arguments", "Step 2: level"),
        ("control", [step("gateway.batch", calls=[mail()])], "invalid_arguments", "cannot hold"),
        ("control", [step("nothing")], "not_found", "Step 2"),
        ("control", [{"tool": "hs_health", "args": {}}], "invalid_arguments", "calls.1.args"),
        ("control", [step("apple_volume.mute")] * 20, "invalid_arguments", "at most 20"),
    ],
)
def test_a_batch_gains_no_tier_and_one_bad_step_refuses_it_whole(agent, tiers, calls, code, words):
    error = agent(tiers).error("gateway.batch", calls=[step("apple_volume.set", level=1), *calls])
    assert (error["code"], words in error["message"]) == (code, True), error
    assert agent().ok("apple_volume.get")["volume"] != 1


def test_a_batch_past_the_allowance_is_refused_whole_and_a_dry_run_hides_what_it_must(agent):
    me = agent(calls_per_minute=2)
    assert me.error("gateway.batch", calls=[step("apple_volume.up")] * 3)["code"] == "rate_limited"
    assert me.ok("gateway.status")["allowance"]["calls"]["used"] == 0
    blind, note = agent("protected", dry_run=True), new_note(agent(), "Secret plans")
    assert blind.call("gateway.batch", calls=[step("apple_notes.delete", id=note)])["status"] == "dry_run"
    assert "Secret" not in str(blind.content)


def test_a_batch_with_an_unsafe_step_says_so_and_cannot_be_allowed_for_a_time(gateway, agent):
    request = agent().ask("gateway.batch", calls=[mail(), step("hs_eval", code="return 1")])
    assert (request.stored.tier, "whole Mac" in request.preview.warnings[-1]) == ("unsafe", True)
    assert (
        "only be approved once"
        in gateway.command("approvals", "approve", request.id, "--for", "15m", check=False).stderr
    )
    assert request.stored.status == "pending"
