"""The official Python client, given only the URL."""

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import AuthorizationCodeResult, OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import OAuthClientMetadata

from gateway.store import Store
from tests.support.agents import http_client
from tests.support.oauth import CALLBACK, allow, pairing_code, sent_back
from tests.support.sdk import ERAS, run


class Owner:
    """Keeps the client's tokens, and consents in its browser."""

    def __init__(self, gateway):
        self.store, self.browser = Store(gateway.home), http_client(gateway.url)
        self.tokens = self.client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client

    async def visit(self, link):
        allow(self, pairing_code(self.browser.get(link)), "read")
        self.answer = sent_back(self.browser.get(link))

    async def come_back(self):
        return AuthorizationCodeResult(**self.answer)


@pytest.mark.parametrize("era", ERAS)
def test_it_registers_gets_consent_and_calls_a_tool(gateway, era):
    url = f"{gateway.url}/mcp"

    async def call():
        owner = Owner(gateway)
        auth = OAuthClientProvider(
            url, OAuthClientMetadata(redirect_uris=[CALLBACK]), owner, owner.visit, owner.come_back
        )
        with owner.store:
            async with (
                httpx2.AsyncClient(auth=auth, trust_env=False) as http,
                Client(streamable_http_client(url, http_client=http), mode=era) as client,
            ):
                return await client.call_tool("apple_notes", {"action": "list"})

    assert run(call()).structured_content["result"]["items"]
