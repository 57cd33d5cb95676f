import asyncio
import json
from dataclasses import replace

import pytest
from mcp import Client
from mcp.client.sse import sse_client
from mcp_types import ElicitResult

from gateway.agents import Tier
from gateway.protocol import handlers
from gateway.store import Store
from tests.support.notes import ask_to_mail, sent_mail
from tests.support.sdk import ERAS, run, sdk_client
from tests.support.wire import answer_of, events, modern, open_session

SEND = {"action": "send", "to": "someone@example.com", "subject": "Sample", "body": "Sample text."}


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize(
    ("answer", "approve", "status"),
    [("accept", True, "ok"), ("accept", False, "pending"), ("decline", False, "pending")],
)
def test_a_client_that_declares_url_elicitation_is_offered_the_link(
    gateway, agent, world, monkeypatch, era, answer, approve, status
):
    me, offered = agent(), []
    monkeypatch.setattr(handlers, "MAX_WAIT", 45 if approve else 0.2)

    async def elicited(context, params):
        offered.append(params.url)
        if approve:
            with Store(gateway.home) as store:
                store.approvals.decide(params.url.rpartition("/")[2], True, "in a test")
        return ElicitResult(action=answer)

    async def call():
        async with sdk_client(me, era, elicitation_callback=elicited) as client:
            return await client.call_tool("apple_mail", SEND)

    assert run(call()).structured_content["status"] == status
    assert offered == [f"{gateway.url}/approvals/{gateway.store.approvals.recent(1)[0].id}"]
    assert len(sent_mail(world)) == approve


def test_a_client_that_takes_only_forms_is_not_offered_a_link(agent):
    me, call = agent(), {"name": "apple_mail", "arguments": SEND}
    body, headers = modern("tools/call", call, {"elicitation": {}})
    old = me.post("tools/call", call, headers=open_session(me, "2025-06-18", {"elicitation": {}}))
    for response in (old, me.http.post("/mcp", json=body, headers=headers)):
        assert answer_of(response)["result"]["structuredContent"]["status"] == "pending"


def test_another_agents_request_state_collects_nothing(agent):
    request, other = ask_to_mail(agent()), agent()
    request.approve()
    body, headers = modern("tools/call", {"name": "apple_mail", "arguments": SEND, "requestState": request.id})
    result = answer_of(other.http.post("/mcp", json=body, headers=headers))["result"]
    assert result["structuredContent"]["error"]["code"] == "not_found"


@pytest.mark.parametrize("era", ERAS)
def test_a_long_call_reports_progress(gateway, agent, monkeypatch, era):
    me = agent()
    request, beats = ask_to_mail(me), []
    monkeypatch.setattr(handlers, "PROGRESS_SECONDS", 0.02)

    async def progressed(progress, total, message):
        beats.append(progress)
        if len(beats) == 2:
            with Store(gateway.home) as store:
                store.approvals.decide(request.id, True, "in a test")

    async def call():
        async with sdk_client(me, era) as client:
            return await client.call_tool(
                "gateway", {"action": "wait", "approval_id": request.id}, progress_callback=progressed
            )

    assert run(call()).structured_content["status"] == "ok"
    assert beats[0] < beats[1]


def listening(me, era):
    if era == "legacy":
        return me.http.stream("GET", "/mcp", headers=open_session(me))
    body, headers = modern("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    return me.http.stream("POST", "/mcp", json=body, headers=headers)


@pytest.mark.parametrize("era", ERAS)
def test_a_changed_grant_is_announced_and_revoking_closes_the_stream(gateway, agent, era):
    me = agent("observe")
    with listening(me, era) as stream:
        methods = (event.get("method") for event in events(stream.iter_lines()))
        assert "apple_notes" not in me.tools()
        gateway.store.agents.edit(me.record, replace(me.record.grant, tiers=frozenset({Tier.READ})))
        assert "notifications/tools/list_changed" in methods
        assert "apple_notes" in me.tools()
        gateway.store.agents.set_status(me.record, "revoked")
        assert "notifications/tools/list_changed" not in list(methods)


@pytest.mark.parametrize("era", ERAS)
def test_a_new_limit_is_announced_as_a_changed_tool_list(gateway, agent, era):
    me = agent("read")
    with listening(me, era) as stream:
        assert "apple_notes" in me.tools()
        gateway.store.agents.edit(me.record, replace(me.record.grant, places={"app": frozenset({"Mail"})}))
        assert "notifications/tools/list_changed" in (event.get("method") for event in events(stream.iter_lines()))
        assert "apple_notes" not in me.tools()


def test_lists_carry_private_cache_hints(agent):
    body, headers = modern("tools/list")
    result = agent().http.post("/mcp", json=body, headers=headers).json()["result"]
    assert (result["cacheScope"], result["ttlMs"]) == ("private", 60_000)


def test_the_older_sse_transport_takes_the_same_path(gateway, agent):
    me = agent("observe")

    async def calls():
        async with Client(
            sse_client(f"{gateway.url}/sse", headers={"Authorization": f"Bearer {me.token}"}), mode="legacy"
        ) as client:
            return await asyncio.gather(
                client.call_tool("apple_volume", {"action": "get"}), client.call_tool("apple_mail", SEND)
            )

    allowed, refused = run(calls())
    assert (allowed.structured_content["status"], refused.structured_content["error"]["code"]) == ("ok", "not_allowed")
    assert sorted(row["result"] for row in me.audit()) == ["not_allowed", "ok"]


def test_an_sse_session_belongs_to_its_agent_and_closes_on_revocation(gateway, agent):
    me, ping = agent(), {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    with me.http.stream("GET", "/sse") as stream:
        lines = stream.iter_lines()
        address = next(line[5:].strip() for line in lines if line.startswith("data:"))
        assert agent().http.post(address, json=ping).status_code == 404
        assert me.http.post(address, json=ping).status_code == 202
        gateway.store.agents.set_status(me.record, "revoked")
        list(lines)
    assert me.http.post(address, json=ping).status_code == 401


def test_a_call_whose_client_hangs_up_is_still_finished_and_recorded(gateway, agent, monkeypatch):
    me = agent()
    request = ask_to_mail(me)
    monkeypatch.setattr(handlers, "PROGRESS_SECONDS", 0.01)
    body, headers = modern(
        "tools/call", {"name": "gateway", "arguments": {"action": "wait", "approval_id": request.id}}
    )
    body["params"]["_meta"]["progressToken"] = 1
    with me.http.stream(
        "POST", "/mcp", content=json.dumps(body), headers=headers | {"Content-Type": "application/json"}
    ) as stream:
        next(events(stream.iter_lines()))
    request.approve()
    gateway.on_loop(lambda: asyncio.sleep(0))
    assert [row["result"] for row in me.audit() if row["action"] == "wait"] == ["ok", "ok"]


def test_a_403_asks_for_more_scope_only_from_an_oauth_client_that_never_asked(gateway, agent):
    me = agent("observe")
    _, token = gateway.store.tokens.issue(me.record.id, shown=False, requested=frozenset({Tier.OBSERVE, Tier.READ}))
    assert me.error("apple_volume.mute")["code"] == "not_allowed"
    me.http.headers["Authorization"] = f"Bearer {token}"
    assert "owner" in me.error("apple_notes.list")["hint"]
    assert me.post("tools/call", {"name": "apple_notes", "arguments": 5}).status_code == 200
    response = me.post("tools/call", {"name": "hs_audio_volume", "arguments": {"volume": 5}})
    assert response.status_code == 403
    assert 'error="insufficient_scope", scope="observe control read"' in response.headers["www-authenticate"]
    assert me.audit()[-1]["result"] == "not_allowed"
    gateway.store.agents.edit(me.record, replace(me.record.grant, tiers=frozenset({Tier.CONTROL})))
    me.ok("hs_audio_volume", volume=5)
