"""Fetching JSON from an address that a stranger chose: public https only, without redirects, and bounded."""

import asyncio
import ipaddress
import re
import socket
import ssl
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import anyio
import certifi
import httpx2
import orjson

PORT = 443
MAX_BYTES = 64 * 1024
_URL = re.compile(r"https://(?P<host>[A-Za-z0-9.-]{1,253})(:443)?(?P<path>/[!$-\[\]-~]{0,500})")
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")


class FetchError(Exception):
    """The text completes the sentence "It could not be fetched: …"."""


async def _resolve(host: str) -> list[str]:
    """In a thread of its own: a lookup cannot be cancelled, and a stranger's slow names would fill a shared pool."""
    look_up = partial(socket.getaddrinfo, host, PORT, type=socket.SOCK_STREAM)
    found = await anyio.to_thread.run_sync(look_up, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1))
    return [str(each[4][0]) for each in found]


def _transport() -> httpx2.AsyncBaseTransport:
    """Not macOS's own verifier, which runs on the event loop and can fetch the addresses that a certificate names."""
    return httpx2.AsyncHTTPTransport(verify=ssl.create_default_context(cafile=certifi.where()))


@dataclass
class Fetcher:
    resolve: Callable[[str], Awaitable[list[str]]] = _resolve
    transport: Callable[[], httpx2.AsyncBaseTransport] = _transport
    seconds: float = 5

    async def get(self, url: str) -> dict[str, Any]:
        parts = _URL.fullmatch(url)
        if parts is None or {".", ".."} & set(parts["path"].split("/")):
            raise FetchError("it must be a plain https URL with a path, on port 443")
        try:
            async with asyncio.timeout(self.seconds):
                body = await self._read(parts["host"], parts["path"])
            document = orjson.loads(body)
        except TimeoutError:
            raise FetchError(f"it took more than {self.seconds:g} seconds") from None
        except httpx2.HTTPError, httpx2.InvalidURL, OSError:
            raise FetchError("the connection failed") from None
        except orjson.JSONDecodeError:
            raise FetchError("it is not JSON") from None
        if not isinstance(document, dict):
            raise FetchError("it is not a JSON object")
        return document

    async def _read(self, host: str, path: str) -> bytes:
        try:
            addresses = sorted(dict.fromkeys(await self.resolve(host)), key=lambda address: ":" in address)
        except OSError, UnicodeError:
            addresses = []
        # One answer for both, or a stranger could learn which names exist on the owner's network.
        if not addresses or not all(map(_is_public, addresses)):
            raise FetchError("its host has no public address")
        # Making a transport loads the certificate store.
        async with await asyncio.to_thread(self.transport) as transport:
            for address in addresses[:-1]:
                try:
                    return await _read_from(transport, address, host, path)
                except httpx2.ConnectError, httpx2.ConnectTimeout:
                    continue
            return await _read_from(transport, addresses[-1], host, path)


async def _read_from(transport: httpx2.AsyncBaseTransport, address: str, host: str, path: str) -> bytes:
    """Connects to the very address that was checked. The certificate is still checked against the host's name."""
    request = httpx2.Request(
        "GET",
        httpx2.URL(scheme="https", host=address, port=PORT, raw_path=path.encode()),
        headers={
            "Host": host,
            "Accept": "application/json",
            "Accept-Encoding": "identity",
            "User-Agent": "mac-gateway",
        },
        extensions={"sni_hostname": host, "timeout": {"connect": 2}},
    )
    response = await transport.handle_async_request(request)
    try:
        if response.status_code != 200:
            raise FetchError(f"it answered with status {response.status_code}")
        body = b""
        async for chunk in response.aiter_raw():
            body += chunk
            if len(body) > MAX_BYTES:
                raise FetchError(f"it is larger than {MAX_BYTES} bytes")
        return body
    finally:
        await response.aclose()


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    # IPv6 has several ways to wrap an IPv4 address, which could be a private one.
    if isinstance(address, ipaddress.IPv6Address) and (
        address not in _GLOBAL_UNICAST or address.sixtofour or address.teredo
    ):
        return False
    return address.is_global and not address.is_multicast
