import json

from tests.support.oauth import DEVICE_GRANT, OAuthClient, allow, issued, refusal, register


def device(gateway):
    client = OAuthClient(gateway, redirect_uris=None, grant_types=[DEVICE_GRANT])
    begun = issued(client.post("device_authorization", scope="observe"))
    return client, begun, lambda **more: client.post("token", grant_type=DEVICE_GRANT, **{**begun, **more})


def test_a_device_gets_tokens_once_after_the_owner_allows_its_code(gateway, skip_ahead):
    client, begun, poll = device(gateway)
    assert begun["verification_uri"] == f"{gateway.url}/pair"
    assert [refusal(poll()), refusal(poll())] == ["authorization_pending", "slow_down"]
    skip_ahead(begun["interval"])
    assert refusal(poll()) == "authorization_pending"
    client.agent = allow(gateway, begun["user_code"])
    assert refusal(poll(client_id=OAuthClient(gateway).id)) == "invalid_grant"
    assert refusal(poll(device_code=begun["user_code"])) == "invalid_grant"
    assert client.works(issued(client.refresh(issued(poll()))))
    assert refusal(poll()) == "invalid_grant"


def test_a_device_is_told_of_denial_and_of_expiry(gateway, skip_ahead):
    _, begun, poll = device(gateway)
    gateway.store.pairings.deny(gateway.store.pairings.waiting(begun["user_code"]))
    assert refusal(poll()) == "access_denied"
    _, begun, poll = device(gateway)
    skip_ahead(begun["expires_in"])
    assert refusal(poll()) == "expired_token"


def test_a_client_that_the_owner_creates_trades_its_secret_for_tokens(gateway, agent):
    made = json.loads(gateway.command("clients", "create", "nightly", "--scope", "observe", "--json").stdout)
    assert gateway.store.tokens.on_screen_until(agent().record.id)
    client = OAuthClient(gateway, made["client_id"])
    client.agent = gateway.store.agents.named("nightly")

    def ask(secret):
        return client.post("token", grant_type="client_credentials", scope="read", auth=(client.id, secret))

    tokens = issued(ask(made["client_secret"]))
    assert (tokens["scope"], "refresh_token" in tokens) == ("observe", False)
    assert client.using(tokens).ok("hs_list_windows")["items"]
    assert client.using(tokens).error("apple_notes.list")["code"] == "not_allowed"
    assert [refusal(ask("wrong")), refusal(ask(""))] == ["invalid_client"] * 2
    gateway.store.agents.set_status(client.agent, "revoked")
    assert refusal(ask(made["client_secret"])) == "invalid_grant"


def test_a_client_cannot_register_its_way_to_client_credentials(gateway):
    grants = ["authorization_code", "client_credentials"]
    client = OAuthClient(gateway, token_endpoint_auth_method="client_secret_post", grant_types=grants)
    client.connect()
    assert refusal(client.post("token", grant_type="client_credentials")) == "unauthorized_client"
    assert refusal(register(client.http, grant_types=["client_credentials"])) == "invalid_client_metadata"
