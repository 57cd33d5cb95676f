import secrets

import pytest
from joserfc import jwt
from joserfc.jwk import ECKey, OctKey, RSAKey

from gateway import clock
from gateway.oauth import documents, refusals
from tests.support.oauth import CALLBACK, OAuthClient, allow, issued, pairing_code, refusal, sent_back
from tests.support.owner import signed_in

KEYS = "https://client.example.com/keys.json"
KEY, OTHER_KEY = (ECKey.generate_key("P-256", {"kid": kid}) for kid in ("one", "two"))


def published(gateway, web, **changes):
    url = f"https://client.example.com/{secrets.token_hex(4)}.json"
    web.pages[url] = {"client_id": url, "client_name": "Published", "redirect_uris": [CALLBACK]} | changes
    return OAuthClient(gateway, url)


def signing(gateway, web, key=KEY, **changes):
    web.pages[KEYS] = {"keys": [key.as_dict(private=False)]}
    return published(gateway, web, token_endpoint_auth_method="private_key_jwt", jwks_uri=KEYS, **changes)


def signed(client, key=KEY, alg="ES256", **changes):
    audience = f"{client.gateway.url}/oauth/token"
    claims = {"iss": client.id, "sub": client.id, "aud": audience, "exp": int(clock.now()) + 60}
    assertion = jwt.encode({"alg": alg, "kid": key.kid}, claims | {"jti": secrets.token_hex()} | changes, key)
    kind = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
    return {"client_id": None, "client_assertion_type": kind, "client_assertion": assertion}


def test_a_url_serves_as_a_client_id_and_its_document_is_cached_for_an_hour(gateway, web, skip_ahead):
    client = published(gateway, web)
    assert client.works(issued(client.refresh(client.connect())))
    assert len(web.requests) == 1
    web.pages[client.id]["redirect_uris"] = [f"{CALLBACK}/new"]
    skip_ahead(3601)
    assert client.authorize().status_code == 400


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"client_id": "https://other.example.com/client.json"}, "its own URL"),
        ({"token_endpoint_auth_method": "client_secret_basic"}, "has no secret"),
        ({"token_endpoint_auth_method": "private_key_jwt"}, "needs jwks"),
        ({"redirect_uris": [CALLBACK, "javascript:alert(1)"]}, "invalid_redirect_uri"),
        ({"redirect_uris": CALLBACK}, "redirect_uris"),
    ],
)
def test_a_faulty_document_is_refused_with_its_cause(gateway, web, change, cause):
    response = published(gateway, web, **change).authorize()
    assert response.status_code == 400
    assert cause in response.text


def test_a_failed_fetch_is_not_repeated_for_a_minute(gateway, web, skip_ahead):
    client = published(gateway, web)
    document = web.pages.pop(client.id)
    assert "status 404" in client.authorize().text
    web.pages[client.id] = document
    assert "status 404" in client.authorize().text
    skip_ahead(61)
    assert client.connect()


def test_nobody_can_borrow_a_published_name_for_the_device_grant(gateway, web):
    assert refusal(published(gateway, web).post("device_authorization")) == "unauthorized_client"


def test_chatgpt_signs_its_token_requests(gateway, web):
    key = RSAKey.generate_key(2048, {"kid": "rsa"})
    client = signing(gateway, web, key)
    code = client.code()
    assert refusal(client.redeem(code)) == "invalid_client"
    tokens = issued(client.redeem(code, **signed(client, key, "RS256")))
    assert client.works(issued(client.refresh(tokens, **signed(client, key, "RS256", aud=gateway.url))))


def test_newer_chatgpt_may_also_send_no_signature(gateway, web):
    client = signing(gateway, web, token_endpoint_auth_methods_supported=["none", "private_key_jwt"])
    assert issued(client.refresh(client.connect(), **signed(client)))


@pytest.mark.parametrize(
    "change",
    [
        {"key": ECKey.generate_key("P-256", {"kid": "one"})},
        {"key": OTHER_KEY},
        {"key": OctKey.generate_key(256, {"kid": "one"}), "alg": "HS256"},
        {"aud": "https://other.example.com/oauth/token"},
        {"iss": "https://other.example.com/client.json"},
        {"exp": 1},
        {"exp": 2**40},
        {"exp": "soon"},
    ],
)
def test_a_wrong_assertion_is_refused(gateway, web, change):
    client = signing(gateway, web)
    assert refusal(client.redeem(client.code(), **signed(client, **change))) == "invalid_client"


@pytest.mark.parametrize("keys", [{}, {"keys": 1}, {"keys": [1]}, {"keys": [{"kty": "EC", "kid": "one"}]}])
def test_malformed_keys_are_refused(gateway, web, keys):
    client = signing(gateway, web)
    web.pages[KEYS] = keys
    assert refusal(client.redeem(client.code(), **signed(client))) == "invalid_client"


def test_an_assertion_works_once(gateway, web):
    client = signing(gateway, web)
    assertion = signed(client)
    tokens = issued(client.redeem(client.code(), **assertion))
    assert refusal(client.refresh(tokens, **assertion)) == "invalid_client"


def test_a_new_key_is_fetched_whatever_strangers_have_used_up(gateway, web, skip_ahead, monkeypatch):
    client = signing(gateway, web)
    tokens = issued(client.redeem(client.code(), **signed(client)))
    monkeypatch.setitem(refusals.PER_MINUTE, "document fetches", 1)
    web.pages[KEYS] = {"keys": [OTHER_KEY.as_dict(private=False)]}
    skip_ahead(61)
    assert [published(gateway, web).authorize().status_code for _ in range(2)] == [200, 429]
    assert issued(client.refresh(tokens, **signed(client, OTHER_KEY)))


def test_keys_that_are_out_of_reach_do_not_cost_the_client_its_tokens(gateway, web, skip_ahead):
    client = signing(gateway, web)
    tokens = issued(client.redeem(client.code(), **signed(client)))
    keys, web.pages = web.pages[KEYS], {}
    skip_ahead(3601)
    assert client.refresh(tokens, **signed(client)).status_code == 503
    web.pages[KEYS] = keys
    skip_ahead(61)
    assert issued(client.refresh(tokens, **signed(client)))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ([{"kty": "RSA", "n": "_" * 800, "e": "AQAB", "d": "_" * 800}], "private"),
        ([{"kty": "RSA", "n": "_" * 2000, "e": "AQAB"}], "8192 bits"),
        ([{"kty": "RSA", "n": "_" * 512, "e": "_" * 500}], "8192 bits"),
        ([OTHER_KEY.as_dict(private=False)] * 20, "at most 20"),
    ],
)
@pytest.mark.parametrize("inline", [False, True])
def test_keys_that_would_keep_the_gateway_calculating_are_refused_unread(gateway, web, keys, cause, inline):
    web.pages[KEYS] = {"keys": [*keys, KEY.as_dict(private=False)]}
    where = {"jwks": web.pages[KEYS]} if inline else {"jwks_uri": KEYS}
    client = OAuthClient(gateway, token_endpoint_auth_method="private_key_jwt", **where)
    assert cause in client.post("revoke", token="any", **signed(client)).json()["error_description"]


def test_strangers_fetches_hold_up_neither_the_owner_nor_a_flow_under_way(gateway, web, monkeypatch):
    monkeypatch.setitem(refusals.PER_MINUTE, "document fetches", 2)
    monkeypatch.setattr(documents, "MAX_CACHED", 1)
    client = published(gateway, web)
    code = pairing_code(client.authorize())
    assert [published(gateway, web).authorize().status_code for _ in range(2)] == [200, 429]
    assert pairing_code(client.authorize()) == code
    allow(gateway, code)
    assert issued(client.redeem(sent_back(client.authorize())["code"]))
    assert "Allow" in signed_in(gateway).get(published(gateway, web).request().url).text
