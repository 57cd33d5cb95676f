import asyncio
import ssl

import httpx2
import pytest

from gateway.oauth.fetch import MAX_BYTES, FetchError
from tests.support.sdk import run

URL = "https://client.example.com/client.json"
PRIVATE = "127.0.0.1 10.0.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1 fd00::1 ff0e::1"
WRAPPED = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1"


def test_the_address_that_was_checked_is_the_one_connected_to(web):
    web.pages[URL] = {"found": True}
    assert run(web.fetcher.get(URL)) == {"found": True}
    (request,) = web.requests
    assert (request.url.host, request.extensions["sni_hostname"]) == (web.PUBLIC, "client.example.com")


def test_the_next_address_is_tried_when_one_is_unreachable(web):
    async def only_ipv6(request):
        if request.url.host == web.PUBLIC:
            raise httpx2.ConnectError("unreachable")
        return httpx2.Response(200, stream=httpx2.ByteStream(b"{}"))

    web.pages[URL], web.addresses = only_ipv6, ["2606:2800:21f::1", web.PUBLIC]
    assert run(web.fetcher.get(URL)) == {}
    assert len(web.requests) == 2


@pytest.mark.parametrize("address", [*PRIVATE.split(), *WRAPPED.split()])
def test_a_host_with_any_address_that_is_not_public_is_never_contacted(web, address):
    web.addresses.append(address)
    with pytest.raises(FetchError, match="no public address"):
        run(web.fetcher.get(URL))
    assert web.requests == []


@pytest.mark.parametrize(
    "url",
    [
        "http://client.example.com/a",
        "https://client.example.com:8443/a",
        "https://user@client.example.com/a",
        "https://client.example.com",
        "https://client.example.com/a/../b",
        "https://client.example.com/a#b",
        "https://client.example.com/a\r\nHeader: x",
    ],
)
def test_only_a_plain_https_url_is_fetched(web, url):
    with pytest.raises(FetchError, match="plain https URL"):
        run(web.fetcher.get(url))
    assert web.requests == []


async def redirecting(request):
    return httpx2.Response(302, headers={"Location": "https://client.example.com/other.json"})


async def endless(request):
    async def body():
        while True:
            yield b" " * 4096

    return httpx2.Response(200, content=body())


async def broken(request):
    raise ssl.SSLError("bad record")


async def silent(request):
    await asyncio.Event().wait()


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (redirecting, "status 302"),
        (endless, f"larger than {MAX_BYTES}"),
        (broken, "connection failed"),
        (silent, "took more than"),
        (b"<html>", "not JSON"),
        ([], "not a JSON object"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause(web, page, reason):
    web.pages[URL], web.fetcher.seconds = page, 0.05 if page is silent else 30
    with pytest.raises(FetchError, match=reason):
        run(web.fetcher.get(URL))
    assert len(web.requests) <= 1
