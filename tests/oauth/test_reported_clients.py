"""What real clients are reported to send. ChatGPT's signed requests are in test_documents.py."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from gateway.agents import SCOPES, Tier
from gateway.calls.own_tool import MAX_WAIT
from tests.support.notes import new_note
from tests.support.oauth import OAuthClient, issued, sent_back


@pytest.mark.parametrize(
    ("registered", "used"),
    [
        ("http://localhost/callback", "http://localhost:51234/callback"),
        ("http://127.0.0.1/", "http://127.0.0.1:33418/"),
        ("http://127.0.0.1:33418", "http://127.0.0.1:40001/"),
        ("http://[::1]/callback", "http://[::1]:40001/callback"),
    ],
)
def test_claude_code_and_vs_code_come_back_on_any_port(gateway, registered, used):
    client = OAuthClient(gateway, redirect_uris=[registered])
    client.redirect_uri = used
    assert client.works(client.connect())


@pytest.mark.parametrize("scope", ["observe read offline_access", "openid", None])
def test_claude_code_and_codex_ask_for_scopes_that_they_never_registered(gateway, scope):
    client = OAuthClient(gateway, scope="observe offline_access", grant_types=["authorization_code"])
    assert client.registration["scope"].split() == list(SCOPES)
    tokens = client.connect("observe", scope=scope)
    assert issued(client.refresh(tokens, scope=scope))["scope"] == "observe"


@pytest.mark.parametrize("scope", [" ".join(SCOPES), "offline_access", None])
def test_claude_code_gets_no_403_to_mistake_for_an_expired_token(client, scope):
    assert client.using(client.connect("observe", scope=scope)).error("apple_notes.list")["code"] == "not_allowed"


def test_codex_processes_share_one_refresh_token(client, skip_ahead):
    first = client.connect()
    with ThreadPoolExecutor(5) as pool:
        results = list(pool.map(lambda _: issued(client.refresh(first)), range(5)))
    skip_ahead(465)
    results.append(issued(client.refresh(first)))
    assert all(map(client.works, results))
    skip_ahead(3600)
    assert all(client.works(issued(client.refresh(tokens))) for tokens in results)


def test_cursor_registers_three_kinds_of_redirect_and_has_room_for_the_tools(gateway):
    uris = ["cursor://anysphere.cursor-mcp/oauth/callback", "https://cursor.example.com/cb", "http://localhost:8787/cb"]
    client = OAuthClient(gateway, redirect_uris=uris, application_type="web")
    for client.redirect_uri in uris:
        client.code(*SCOPES)
        response = client.authorize()
        assert response.headers["location"].startswith(f"{client.redirect_uri}?code=")
        assert len(client.using(issued(client.redeem(sent_back(response)["code"]))).tools()) < 80


def test_chatgpt_can_run_a_call_twice_and_the_owner_is_asked_once(client, agent):
    new_note(agent(), "Sample")
    caller = client.using(client.connect("read", "protected"))
    assert len({caller.ask("apple_notes.delete", title="Sample").id for _ in range(2)}) == 1


@pytest.mark.parametrize("suffix", ["", "/mcp"])
def test_gemini_cli_finds_its_exact_url_in_both_documents(client, gateway, suffix):
    document = client.http.get(f"/.well-known/oauth-protected-resource{suffix}").json()
    assert document["resource"] == f"{gateway.url}/mcp"


def test_claude_ai_meets_no_redirect_no_long_wait_and_no_harm_from_a_stale_list(client, gateway):
    caller = client.using(client.connect("read"))
    for path in ("/mcp", "/mcp/"):
        assert client.http.post(path).status_code == 401
        assert caller.http.post(path, json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).status_code == 200
    assert "apple_notes" in caller.tools()
    gateway.store.agents.edit(client.agent, replace(client.agent.grant, tiers=frozenset({Tier.OBSERVE})))
    assert caller.error("apple_notes.list")["code"] == "not_allowed"
    assert caller.ok("hs_list_windows")["items"]
    assert MAX_WAIT < 60


def test_no_schema_has_what_makes_several_clients_drop_every_tool(agent):
    for tool in agent().tools().values():
        assert not {"anyOf", "oneOf", "allOf"} & set(tool["inputSchema"])
        assert '"$ref"' not in json.dumps(tool)
