from dataclasses import replace

from gateway.agents import Tier
from tests.support.notes import new_note
from tests.support.oauth import OAuthClient, issued, refusal
from tests.support.owner import signed_in


def test_a_refresh_rotates_the_token_and_never_widens_the_grant(client):
    first = client.connect("observe")
    second = issued(client.refresh(first, scope="observe read unsafe"))
    assert second["refresh_token"] != first["refresh_token"]
    assert second["scope"] == "observe"
    assert client.using(second).error("apple_notes.list")["code"] == "not_allowed"


def test_a_refresh_does_not_reset_the_limits(client, gateway):
    tokens = client.connect()
    gateway.store.agents.edit(client.agent, replace(client.agent.grant, calls_per_minute=1))
    client.using(tokens).ok("hs_list_windows")
    assert client.using(issued(client.refresh(tokens))).error("hs_list_windows")["code"] == "rate_limited"


def test_a_late_replay_revokes_the_agents_tokens_and_requests_and_says_why(client, gateway, agent, skip_ahead):
    new_note(agent(), "Sample")
    first = client.connect("read", "protected")
    second = issued(client.refresh(first))
    request = client.using(second).ask("apple_notes.delete", title="Sample")
    skip_ahead(601)
    gateway.store.connections.forget()
    assert refusal(client.refresh(first)) == "invalid_grant"
    assert not client.works(first)
    assert not client.works(second)
    assert refusal(client.refresh(second)) == "invalid_grant"
    assert request.stored.status == "cancelled"
    (row,) = (row for row in gateway.store.audit.read(client.agent.name) if row["action"] == "refresh_replayed")
    assert "someone else may hold a copy" in row["reason"]
    owner = signed_in(gateway)
    assert row["reason"] in owner.get(client.request().url).text
    assert client.works(client.connect(agent=client.agent))
    assert row["reason"] not in owner.get(client.request().url).text


def test_a_copy_made_within_the_ten_minutes_is_caught_later(client, skip_ahead):
    first = client.connect()
    mine, copy = issued(client.refresh(first)), issued(client.refresh(first))
    skip_ahead(3000)
    mine = issued(client.refresh(mine))
    skip_ahead(601)
    assert refusal(client.refresh(copy)) == "invalid_grant"
    assert not client.works(mine)


def test_another_client_can_neither_use_nor_revoke_a_token(client, gateway):
    tokens, other = client.connect(), OAuthClient(gateway)
    assert refusal(other.refresh(tokens)) == "invalid_grant"
    for kind in ("access_token", "refresh_token"):
        assert refusal(other.post("revoke", token=tokens[kind])) == "invalid_grant"
    assert client.works(tokens)
    assert issued(client.refresh(tokens))


def test_neither_kind_of_token_passes_for_the_other(client):
    tokens = client.connect()
    assert not client.works({"access_token": tokens["refresh_token"]})
    assert refusal(client.refresh({"refresh_token": tokens["access_token"]})) == "invalid_grant"


def test_revoking_an_access_token_ends_it_alone_and_a_refresh_token_ends_all(client):
    first = client.connect()
    assert client.post("revoke", token=first["access_token"], token_type_hint="refresh_token").status_code == 200
    assert not client.works(first)
    second = issued(client.refresh(first))
    assert client.post("revoke", token=second["refresh_token"]).status_code == 200
    assert not client.works(second)
    assert refusal(client.refresh(second)) == "invalid_grant"
    assert client.post("revoke", token="unknown").status_code == 200


def test_a_paused_agent_can_refresh_and_a_revoked_one_cannot(client, gateway):
    tokens = client.connect()
    gateway.store.agents.set_status(client.agent, "paused")
    tokens = issued(client.refresh(tokens))
    gateway.store.agents.set_status(client.agent, "revoked")
    assert refusal(client.refresh(tokens)) == "invalid_grant"


def test_a_connection_ends_after_ninety_idle_days(client, skip_ahead):
    tokens = client.connect()
    skip_ahead(89 * 86400)
    tokens = issued(client.refresh(tokens))
    skip_ahead(91 * 86400)
    assert refusal(client.refresh(tokens)) == "invalid_grant"


def test_a_client_is_sent_round_once_for_a_tier_and_a_wider_grant_needs_no_new_token(client, gateway):
    call = "tools/call", {"name": "apple_notes", "arguments": {"action": "list"}}
    first = client.connect("observe", scope="observe")
    response = client.using(first).post(*call)
    assert response.status_code == 403
    assert 'error="insufficient_scope", scope="observe read"' in response.headers["www-authenticate"]

    client.connect(agent=client.agent, scope="observe read")
    assert not client.works(first)
    caller = client.using(issued(client.refresh(client.connect(agent=client.agent, scope="observe"))))
    assert "agents edit" in caller.error("apple_notes.list")["hint"]

    gateway.store.agents.edit(client.agent, replace(client.agent.grant, tiers=frozenset({Tier.READ})))
    assert caller.ok("apple_notes.list")["items"]


def test_reconnecting_ends_the_earlier_connection_before_the_new_client_collects_its_tokens(client, gateway):
    tokens, late = client.connect(), OAuthClient(gateway)
    code = late.code(agent=client.agent)
    assert not client.works(tokens)
    assert refusal(client.refresh(tokens)) == "invalid_grant"
    tokens = client.connect(agent=client.agent)
    assert refusal(late.redeem(code)) == "invalid_grant"
    assert client.works(tokens)
