import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.oauth.discovery import CONSENT_GRANTS
from tests.support.agents import http_client
from tests.support.oauth import CALLBACK, OAuthClient, allow, issued, pairing_code, refusal, register, sent_back

LOOPBACK = "http://127.0.0.1/callback"


def test_the_url_alone_leads_to_every_endpoint_whatever_the_headers_say(start_gateway):
    url = "https://mac.example.com"
    http = http_client(start_gateway(public_url=url).url, headers={"X-Forwarded-Host": "other.example.com"})
    for path in ("/mcp", "/sse"):
        metadata = http.get(path).headers["www-authenticate"].split('"')[1]
        resource = http.get(metadata.removeprefix(url)).json()
        assert (resource["resource"], resource["authorization_servers"]) == (url + path, [url])
    server = http.get("/.well-known/oauth-authorization-server").json()
    assert (server["issuer"], server["code_challenge_methods_supported"]) == (url, ["S256"])
    for name in ("token", "registration", "revocation", "device_authorization"):
        assert refusal(http.post(server[f"{name}_endpoint"].removeprefix(url)))
    assert http.get("/.well-known/oauth-protected-resource/other").status_code == 404


def test_only_a_listed_browser_client_may_register(start_gateway):
    origin = "https://inspector.example.com"
    url = start_gateway(cors_origins=[origin]).url
    response = register(http_client(url, headers={"Origin": origin}))
    assert (response.status_code, response.headers["access-control-allow-origin"]) == (201, origin)
    assert register(http_client(url, headers={"Origin": "https://other.example.com"})).status_code == 403


def test_a_consent_makes_one_agent_whose_token_has_the_owners_tiers(client, gateway):
    resource = f"{gateway.url}/mcp"
    page = client.authorize(scope="read write", resource=resource)
    client.agent = allow(gateway, pairing_code(page), "observe", "read")
    answer = sent_back(client.authorize(scope="read write", resource=resource))
    assert (answer["state"], answer["iss"]) == ("sample state", gateway.url)
    response = client.redeem(answer["code"], resource=resource)
    assert response.headers["cache-control"] == "no-store"
    assert issued(response)["scope"] == "observe read"
    assert client.using(response.json()).ok("apple_notes.list")["items"]


def test_reloading_keeps_the_pairing_code_and_only_the_first_browser_gets_the_answer(client, gateway):
    code = pairing_code(client.authorize())
    assert pairing_code(client.authorize()) == code
    allow(gateway, code)
    assert pairing_code(http_client(gateway.url).get(client.request().url)) != code
    assert issued(client.redeem(sent_back(client.authorize())["code"]))


def test_an_access_token_lasts_an_hour_and_its_row_is_then_removed(client, gateway, skip_ahead):
    tokens = client.connect()
    assert tokens["expires_in"] == 3600
    skip_ahead(3590)
    assert client.works(tokens)
    skip_ahead(11)
    assert not client.works(tokens)
    skip_ahead(601)
    gateway.store.connections.forget()
    assert gateway.store.tokens.of(client.agent.id) == []
    assert client.works(issued(client.refresh(tokens)))


def test_a_reused_code_is_refused_and_revokes_what_it_bought(client):
    code = client.code()
    tokens = issued(client.redeem(code))
    assert refusal(client.redeem(code, code_verifier="x" * 43)) == "invalid_grant"
    assert client.works(tokens)
    assert refusal(client.redeem(code)) == "invalid_grant"
    assert not client.works(tokens)
    assert refusal(client.refresh(tokens)) == "invalid_grant"


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code_verifier": "x" * 43}, "invalid_grant"),
        ({"code_verifier": None}, "invalid_request"),
        ({"redirect_uri": f"{CALLBACK}/other"}, "invalid_grant"),
        ({"redirect_uri": None}, "invalid_grant"),
        ({"resource": "https://other.example.com/mcp"}, "invalid_target"),
        ({"client_id": "client_unknown"}, "invalid_client"),
    ],
)
def test_a_wrong_token_request_is_refused_and_does_not_spend_the_code(client, change, error):
    code = client.code()
    assert refusal(client.redeem(code, **change)) == error
    assert issued(client.redeem(code))


def test_a_code_works_only_for_its_client_and_for_five_minutes(client, gateway, skip_ahead):
    code = client.code()
    assert refusal(client.redeem(code, client_id=OAuthClient(gateway).id)) == "invalid_grant"
    skip_ahead(301)
    assert refusal(client.redeem(code)) == "invalid_grant"


@pytest.mark.parametrize("method", ["none", "client_secret_post"])
@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"code_challenge": None, "code_challenge_method": None}, "invalid_request"),
        ({"resource": "https://other.example.com/mcp"}, "invalid_target"),
        ({"response_type": "token"}, "unsupported_response_type"),
    ],
)
def test_every_client_needs_s256_and_this_resource(gateway, method, change, error):
    client = OAuthClient(gateway, redirect_uris=[LOOPBACK], token_endpoint_auth_method=method)
    answer = sent_back(client.authorize(**change))
    assert (answer["error"], answer["iss"], answer["state"]) == (error, gateway.url, "sample state")


def test_a_strangers_error_is_shown_rather_than_redirected(client):
    response = client.authorize(code_challenge_method="plain")
    assert (response.status_code, response.headers.get("location")) == (400, None)
    assert "code_challenge_method" in response.text


@pytest.mark.parametrize(
    "uri",
    [
        f"{CALLBACK}/",
        f"{CALLBACK}?next=1",
        "https://client.example.com:8443/callback",
        "http://127.0.0.1:5000/other",
        "http://localhost:5000/callback",
        "http://127.0.0.1:5000@other.example.com/callback",
        "http://other.example.com\\@127.0.0.1/callback",
        "javascript:alert(1)",
    ],
)
def test_a_changed_redirect_is_never_followed(gateway, uri):
    client = OAuthClient(gateway, redirect_uris=[CALLBACK, LOOPBACK])
    client.connect()
    response = client.authorize(redirect_uri=uri)
    assert (response.status_code, response.headers.get("location")) == (400, None)


@pytest.mark.parametrize(
    "uri",
    [
        "javascript:alert(1)",
        "JavaScript://example.com/%0Aalert(1)",
        " javascript:/alert(1)",
        "data:text/html,x",
        "file:///etc/hosts",
        "http://client.example.com/callback",
        "http://localhost.example.com/",
        "https://claude.ai@other.example.com/",
        "https://other.example.com\\.claude.ai/",
        "https:/other.example.com",
        "https:///other.example.com",
        "https://clаude.ai/",
        "https://[1]/",
        f"{CALLBACK}#fragment",
        f"{CALLBACK}\n",
        "/callback",
    ],
)
def test_an_unsafe_redirect_cannot_be_registered(client, uri):
    assert refusal(register(client.http, redirect_uris=[CALLBACK, uri])) == "invalid_redirect_uri"


@pytest.mark.parametrize("method", ["client_secret_basic", "client_secret_post"])
def test_a_client_with_a_secret_must_send_it_and_may_do_so_either_way(gateway, method):
    client = OAuthClient(gateway, token_endpoint_auth_method=method)
    code = client.code()
    assert refusal(client.redeem(code, client_secret=None)) == "invalid_client"
    assert refusal(client.redeem(code, client_secret="wrong")) == "invalid_client"
    tokens = issued(client.redeem(code))
    assert issued(client.refresh(tokens, client_id=None, client_secret=None, auth=tuple(client.credentials.values())))


def test_sloppy_requests_are_served(gateway):
    client = OAuthClient(gateway, token_endpoint_auth_method=None, logo_uri="", scope="mcp:tools", contacts="none")
    code = client.code(redirect_uri=None, state=None, scope="", resource=gateway.url.upper() + "/")
    tokens = issued(client.redeem(code, client_secret=""))
    body = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
    assert issued(client.http.post("/oauth/token", json=body, auth=(client.id, "")))


def test_no_secret_is_logged_or_stored(gateway, caplog):
    caplog.set_level(logging.DEBUG)
    client = OAuthClient(gateway, token_endpoint_auth_method="client_secret_post")
    assert issued(client.refresh(client.connect()))
    assert not [record for record in caplog.records if "mgw_" in record.getMessage() and "http" not in record.name]
    for table in ("oauth_clients", "oauth_pairings", "oauth_connections", "oauth_refresh_tokens", "tokens"):
        rows = gateway.store.db.execute(f"SELECT * FROM {table}").fetchall()
        assert rows
        assert "mgw_" not in repr([tuple(row) for row in rows])


_FORM = "grant_type code code_verifier refresh_token device_code token redirect_uri resource scope client_assertion"
_METADATA = "client_name redirect_uris grant_types token_endpoint_auth_method jwks jwks_uri"
_TEXT = st.text() | st.sampled_from([*CONSENT_GRANTS, "client_credentials", "a.b.c", '"\\\r\n'])


@given(
    form=st.dictionaries(st.sampled_from(_FORM.split()), _TEXT),
    metadata=st.dictionaries(st.sampled_from(_METADATA.split()), _TEXT | st.integers() | st.lists(_TEXT)),
)
def test_any_text_gets_an_answer_and_no_token(client, form, metadata):
    assert refusal(client.post("token", **form))
    assert client.post("revoke", **form).status_code in (200, 400)
    assert client.authorize(**form).status_code in (200, 400)
    assert register(client.http, **metadata).status_code in (201, 400)
