from gateway.oauth import refusals
from gateway.store import clients, pairings
from tests.support.oauth import OAuthClient, issued, pairing_code, refusal, register
from tests.support.owner import signed_in


def count(gateway, rows):
    return gateway.store.db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


def test_a_flood_is_refused_while_agents_and_the_owner_carry_on(client, gateway, web, skip_ahead, monkeypatch):
    for kind in ("registrations", "requests to connect", "document fetches"):
        monkeypatch.setitem(refusals.PER_MINUTE, kind, 5)
    tokens, code = client.connect(), client.code(state="under way")
    audited = count(gateway, "audit")
    for number in range(8):
        answers = [
            register(client.http),
            client.authorize(state=number),
            client.post("device_authorization"),
            client.authorize(client_id=f"https://client.example.com/{number}"),
        ]
        assert refusal(client.refresh({"refresh_token": f"guess {number}"})) == "invalid_grant"
    assert [(each.status_code, 0 < int(each.headers["retry-after"]) <= 60) for each in answers] == [(429, True)] * 4
    assert len(web.requests) == 5
    assert (count(gateway, "audit"), gateway.store.approvals.open()) == (audited, [])

    assert client.works(issued(client.refresh(tokens)))
    assert issued(client.redeem(code))
    assert "Allow" in signed_in(gateway).get(client.request().url).text
    skip_ahead(61)
    assert pairing_code(OAuthClient(gateway).authorize())


def test_strangers_rows_are_capped_and_never_push_out_an_allowed_client(client, gateway, skip_ahead, monkeypatch):
    monkeypatch.setattr(clients, "MAX_STRANGERS", 3)
    monkeypatch.setattr(pairings, "MAX_WAITING", 3)
    code = client.code()
    for _ in range(6):
        OAuthClient(gateway).authorize()
    assert count(gateway, "oauth_clients WHERE NOT allowed") == 3
    assert count(gateway, "oauth_pairings WHERE status = 'waiting'") <= 3
    assert issued(client.redeem(code))
    skip_ahead(86400)
    gateway.store.pairings.forget()
    assert count(gateway, "oauth_pairings") == 0


def test_oversized_requests_are_refused(client):
    assert client.authorize(state="x" * 9000).status_code == 400
    assert register(client.http, client_name="x" * 70_000).status_code == 413
    assert refusal(register(client.http, jwks={"keys": ["x" * 9000]})) == "invalid_client_metadata"
    assert len(register(client.http, client_name="x" * 9000).json()["client_name"]) == 100


def test_one_agent_cannot_mint_tokens_without_end_or_use_up_anothers(client, gateway, monkeypatch):
    monkeypatch.setitem(refusals.PER_MINUTE, "tokens for this agent", 3)
    tokens = client.connect()
    assert [client.refresh(tokens).status_code for _ in range(3)] == [200, 200, 429]
    assert OAuthClient(gateway).connect()
