"""The official Python client, given only the URL."""

from urllib.parse import parse_qs, urlsplit

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import AuthorizationCodeResult, OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import OAuthClientMetadata

from gateway.agents import Grant, parse_scopes
from gateway.store import Store
from tests.support.agents import http_client
from tests.support.oauth import CALLBACK, pairing_code, sent_back
from tests.support.sdk import ERAS, run


class Owner:
    """Keeps the client's tokens, and consents in its browser."""

    def __init__(self, gateway):
        self.store, self.browser = Store(gateway.home), http_client(gateway.url)
        self.tokens = self.client = self.agent = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client

    async def select(self, offered):
        return offered if self.tokens else ["observe"]

    async def visit(self, link):
        pairings, tiers = self.store.pairings, parse_qs(urlsplit(link).query)["scope"]
        pairing = pairings.waiting(pairing_code(self.browser.get(link)))
        self.agent = pairings.allow(pairing, self.agent or pairings.free_name(pairing), Grant(parse_scopes(tiers)), "")
        self.answer = sent_back(self.browser.get(link))

    async def come_back(self):
        return AuthorizationCodeResult(**self.answer)


@pytest.mark.parametrize("era", ERAS)
def test_it_registers_gets_consent_and_asks_again_for_the_tier_that_a_call_needs(gateway, era):
    url = f"{gateway.url}/mcp"

    async def call():
        owner = Owner(gateway)
        auth = OAuthClientProvider(
            url,
            OAuthClientMetadata(redirect_uris=[CALLBACK]),
            owner,
            owner.visit,
            owner.come_back,
            select_scopes=owner.select,
        )
        with owner.store:
            async with (
                httpx2.AsyncClient(auth=auth, trust_env=False) as http,
                Client(streamable_http_client(url, http_client=http), mode=era) as client,
            ):
                await client.list_tools()
                assert owner.tokens.scope == "observe"
                return await client.call_tool("apple_notes", {"action": "list"})

    assert run(call()).structured_content["result"]["items"]
