"""The owner's side of the console over plain HTTP, for tests that need no browser."""

import html
import re

from tests.support.agents import http_client


def signed_in(gateway):
    """A client with a fresh session. Its `csrf` attribute goes in forms."""
    client = http_client(gateway.url)
    response = client.get(gateway.store.sign_in.new_link(gateway.url), headers={"Sec-Fetch-Mode": "navigate"})
    assert response.status_code == 303
    secret = re.search(r"mgw_\w+", response.headers["set-cookie"])[0]
    client.csrf = gateway.store.sign_in.session(secret).csrf
    return client


def text_of(response):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", response.text)).split())
