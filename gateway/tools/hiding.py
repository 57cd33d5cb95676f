"""The pages that agents may neither see nor reach: the gateway's own, and those whose address signs someone in."""

import re
from urllib.parse import parse_qsl

from gateway.credentials import PREFIX
from gateway.errors import CallError
from gateway.settings import Settings
from gateway.tools.call import Call
from gateway.tools.urls import checked_url, is_gateway_page

_TOKENS = frozenset({"access_token", "id_token", "refresh_token", "oauth_verifier"})
_BESIDE_A_CODE = frozenset({"state", "iss", "session_state", "scope"})
_CALLBACK = re.compile(r"auth|callback|redirect|log-?in|sign-?in|\bcb\b|localhost|127\.0\.0\.1|\[::1\]", re.IGNORECASE)
_RANDOM = 16
"""A `code` this long is no country, coupon or product."""


def is_hidden(url: str, settings: Settings, depth: int = 3) -> bool:
    """It also looks at the addresses inside an address, as a redirector or a sign-in page carries them."""
    if PREFIX in url or is_gateway_page(url, settings):
        return True
    start, *parts = re.split("[?#]", url)
    pairs = [(name.lower(), value) for part in parts for name, value in parse_qsl(part)]
    names = {name for name, _ in pairs}
    if names & _TOKENS:
        return True
    codes = [value for name, value in pairs if name == "code"]
    if codes and (names & _BESIDE_A_CODE or _CALLBACK.search(start) or max(map(len, codes)) >= _RANDOM):
        return True
    return depth > 0 and any(is_hidden(value, settings, depth - 1) for _, value in pairs if "/" in value)


def is_hidden_from(call: Call, url: str) -> bool:
    """A local page gives away a file's name and place, which may lie outside the agent's folders."""
    return is_hidden(url, call.settings) or (call.limited("folder") and url.lower().startswith("file:"))


def names_hidden(text: str, settings: Settings) -> bool:
    """For titles and labels. A browser calls a page that has no title by its address, often without the scheme."""
    addresses = (word for word in text.split() if "/" in word or "=" in word)
    return PREFIX in text or any(is_hidden(url, settings) for word in addresses for url in (word, f"http://{word}"))


def openable(typed: str, settings: Settings) -> str:
    url = checked_url(typed, settings)
    if is_hidden(url, settings):
        message = "An address that holds a sign-in code, or leads on to the gateway, cannot be opened."
        raise CallError("not_allowed", message, "Ask the owner.")
    return url
