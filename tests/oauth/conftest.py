import json

import httpx2
import pytest

from gateway.oauth.fetch import Fetcher
from gateway.oauth.server import Server
from tests.support.oauth import OAuthClient


class Web:
    """Stands in for DNS and for every web server, so that no test's fetch opens a socket."""

    PUBLIC = "93.184.215.14"

    def __init__(self):
        self.pages, self.addresses, self.requests = {}, [self.PUBLIC], []
        self.fetcher = Fetcher(self.resolve, lambda: httpx2.MockTransport(self.answer))

    async def resolve(self, host):
        return self.addresses

    async def answer(self, request):
        self.requests.append(request)
        page = self.pages.get(f"https://{request.headers['host']}{request.url.path}")
        if callable(page):
            return await page(request)
        body = page if isinstance(page, bytes) else json.dumps(page).encode()
        return httpx2.Response(404 if page is None else 200, stream=httpx2.ByteStream(body))


@pytest.fixture
def web():
    return Web()


@pytest.fixture
def gateway(gateway, web):
    """The shared gateway, with unused allowances and nothing cached."""
    server = gateway.app.pages.state.oauth = Server(gateway.app.site)
    server.documents.fetcher = web.fetcher
    return gateway


@pytest.fixture
def client(gateway):
    return OAuthClient(gateway)
