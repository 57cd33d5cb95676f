import subprocess

from gateway.calls.limits import OWN_PER_MINUTE
from tests.support.notes import ask_to_mail, new_note


def test_the_default_limits_are_thirty_calls_and_five_protected_requests(agent):
    me = agent(calls_per_minute=None, protected_per_minute=None)
    for number in range(5):
        ask_to_mail(me, body=str(number))
    assert me.error("apple_mail.send", to="a@example.com", subject="s", body="6")["code"] == "rate_limited"
    for _ in range(24):
        me.ok("apple_volume.get")
    assert me.error("apple_volume.get")["code"] == "rate_limited"
    assert me.ok("gateway.status")["allowance"]["calls"] == {"per_minute": 30, "used": 30, "remaining": 0}
    agent().ok("apple_volume.get")


def test_the_window_slides_and_refusals_do_not_extend_it(agent, skip_ahead):
    me = agent(calls_per_minute=2)
    me.ok("apple_volume.get")
    skip_ahead(40)
    me.ok("apple_volume.get")
    wait = me.error("apple_volume.get")["retry_after"]
    assert 10 <= wait <= 21
    skip_ahead(wait)
    me.ok("apple_volume.get")
    assert me.error("apple_volume.get")["code"] == "rate_limited"


def test_every_token_of_an_agent_draws_on_one_allowance(gateway, agent):
    me = agent(calls_per_minute=1)
    me.ok("apple_volume.get")
    me.http.headers["Authorization"] = f"Bearer {gateway.store.tokens.issue(me.record.id, shown=False)[1]}"
    assert me.error("apple_volume.get")["code"] == "rate_limited"


def test_the_gateway_tool_has_a_limit_of_its_own(agent):
    me = agent(calls_per_minute=1)
    for _ in range(OWN_PER_MINUTE):
        me.ok("gateway.status")
    assert me.error("gateway.status")["code"] == "rate_limited"
    me.ok("apple_volume.get")


def test_a_flood_of_refusals_is_one_counted_row(agent):
    me = agent(calls_per_minute=1)
    for number in range(20):
        me.call(f"no_such_tool_{number}")
    assert [(row["result"], row.get("times")) for row in me.audit()] == [("not_found", None), ("rate_limited", 19)]


def test_a_pause_holds_from_the_next_call_and_uses_no_allowance(gateway, agent):
    me, other = agent(calls_per_minute=1), agent()
    gateway.store.agents.set_status(me.record, "paused")
    assert me.error("apple_volume.get")["code"] == "paused"
    other.ok("apple_volume.get")
    gateway.store.agents.set_status(me.record, "active")
    gateway.store.state.set_paused(True)
    assert me.error("apple_volume.get")["code"] == other.error("apple_volume.get")["code"] == "paused"
    gateway.store.state.set_paused(False)
    me.ok("apple_volume.get")


def test_the_log_has_reasons_and_bounded_arguments_but_no_results(agent):
    writer, reader = agent("write"), agent("read")
    note = new_note(writer, "Long", "Private words. " + "x" * 50_000)
    writer.error("apple_notes.read", id=note)
    writer.error("hs_health", **{f"name{number}": "y" * 150 for number in range(500)})
    assert "Private words" in str(reader.ok("apple_notes.read", id=note))
    created, refused, _ = writer.audit()
    assert (created["result"], created["arguments"]["title"]) == ("ok", "Long")
    assert (refused["result"], "read tier" in refused["reason"]) == ("not_allowed", True)
    assert all(len(str(row)) < 3000 for row in writer.audit())
    assert "Private words" not in str(reader.audit())


def test_secrets_reach_no_result_and_no_file(gateway, agent):
    me, other = agent(), agent()
    note = new_note(me, "Keys", f"It is {other.token}")
    assert "It is [secret removed]" in str(me.ok("apple_notes.read", id=note))
    assert other.token not in str(me.content) + str(me.error(other.token)) + str(me.content)
    # In another process: closing these files here would drop the locks that SQLite holds on them.
    stored = subprocess.check_output(["cat", *gateway.home.glob("gateway.db*")])
    assert other.token.encode() not in stored
    assert me.token.encode() not in stored


def test_old_records_are_forgotten(gateway, agent):
    me = agent()
    request = ask_to_mail(me)
    request.approve()
    gateway.store.approvals.forget(results_before=request.stored.finished_at + 1, requests_before=0)
    assert (request.stored.outcome, request.stored.arguments) == (None, {})
    assert "no longer kept" in request.wait()["error"]["message"]
    assert gateway.store.audit.forget(before=0, most=10**6) == 0
    gateway.store.audit.forget(before=request.stored.finished_at + 60, most=10**6)
    assert me.audit() == []
