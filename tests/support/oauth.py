"""An OAuth client and its browser, over plain HTTP."""

import re
import secrets
from urllib.parse import parse_qsl, urlsplit

from authlib.oauth2.rfc7636 import create_s256_code_challenge

from gateway.agents import Grant, parse_scopes
from tests.support.agents import TestAgent, http_client

CALLBACK = "https://client.example.com/callback"
DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"


class OAuthClient:
    """Registers itself, unless it is given a `client_id`. A parameter given as None is left out."""

    def __init__(self, gateway, client_id=None, url=None, **metadata):
        self.gateway, self.http, self.verifier = gateway, http_client(url or gateway.url), secrets.token_urlsafe(40)
        self.redirect_uri = (metadata.get("redirect_uris") or [CALLBACK])[0]
        self.credentials = {"client_id": client_id}
        if client_id is None:
            response = register(self.http, **metadata)
            assert response.status_code == 201, response.text
            self.registration = response.json()
            self.credentials = {name: self.registration.get(name) for name in ("client_id", "client_secret")}
        self.id = self.credentials["client_id"]

    def request(self, **changes):
        parameters = {
            "response_type": "code",
            "client_id": self.id,
            "redirect_uri": self.redirect_uri,
            "state": "sample state",
            "code_challenge": create_s256_code_challenge(self.verifier),
            "code_challenge_method": "S256",
        }
        return self.http.build_request("GET", "/oauth/authorize", params=_given(parameters | changes))

    def authorize(self, **changes):
        return self.http.send(self.request(**changes))

    def code(self, *tiers, agent=None, **changes):
        """An authorization code, for which the owner has allowed these tiers."""
        self.agent = allow(self.gateway, pairing_code(self.authorize(**changes)), *tiers, agent=agent)
        return sent_back(self.authorize(**changes))["code"]

    def post(self, endpoint, auth=None, **form):
        return self.http.post(f"/oauth/{endpoint}", data=_given(self.credentials | form), auth=auth)

    def redeem(self, code, **changes):
        form = {"code": code, "redirect_uri": self.redirect_uri, "code_verifier": self.verifier}
        return self.post("token", grant_type="authorization_code", **form | changes)

    def connect(self, *tiers, **changes):
        return issued(self.redeem(self.code(*tiers, **changes)))

    def refresh(self, tokens, **more):
        return self.post("token", grant_type="refresh_token", refresh_token=tokens["refresh_token"], **more)

    def using(self, tokens):
        caller = TestAgent(self.gateway, self.agent, None, tokens["access_token"])
        caller.http.base_url = self.http.base_url
        return caller

    def works(self, tokens):
        with self.using(tokens).http as http:
            return {200: True, 401: False}[http.post("/mcp", json=_PING).status_code]


_PING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def register(http, **metadata):
    usual = {"client_name": "Sample Client", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}
    return http.post("/oauth/register", json=_given(usual | metadata))


def allow(gateway, code, *tiers, agent=None):
    pairings = gateway.store.pairings
    pairing = pairings.waiting(code)
    grant = agent.grant if agent else Grant(parse_scopes(tiers or ["observe"]))
    return pairings.allow(pairing, agent or pairings.free_name(pairing), grant, "in a test")


def pairing_code(response):
    assert response.status_code == 200, response.text
    return re.search(r'id="pairing-code">([A-Z]{4}-[A-Z]{4})<', response.text)[1]


def sent_back(response):
    assert response.status_code == 303, response.text
    return dict(parse_qsl(urlsplit(response.headers["location"]).query))


def issued(response):
    assert response.status_code == 200, response.text
    return response.json()


def refusal(response):
    assert response.status_code >= 400, response.text
    return response.json()["error"]


def _given(parameters):
    return {name: value for name, value in parameters.items() if value is not None}
