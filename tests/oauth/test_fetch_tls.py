"""The fetch over real TLS, to a server of the test's own on loopback."""

import asyncio
import socket
import ssl
import threading
from datetime import UTC, datetime, timedelta

import certifi
import pytest
import uvloop
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from gateway.oauth import fetch
from gateway.oauth.fetch import Fetcher, FetchError
from tests.support.sdk import run

HOST = "client.example.com"
CHUNKED = b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n{"a"\r\n3\r\n:1}\r\n0\r\n\r\n'


def self_signed(path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={path.stem}")
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(HOST)]), False).sign(key, SHA256())
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(private + certificate.public_bytes(Encoding.PEM))
    return str(path)


@pytest.fixture
def get(tmp_path, monkeypatch):
    """Only the resolver, the address check, the port and the trust root are replaced."""
    context, root = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), self_signed(tmp_path / "root.pem")
    context.load_cert_chain(root)
    monkeypatch.setattr(fetch, "_is_public", lambda address: address == "127.0.0.1")

    async def loopback(host):
        return ["127.0.0.1"]

    async def get(answer=CHUNKED, host=HOST, trusted=True):
        async def serve(reader, writer):
            get.heard = await reader.readuntil(b"\r\n\r\n")
            writer.write(answer)
            writer.close()

        monkeypatch.setattr(certifi, "where", lambda: root if trusted else self_signed(tmp_path / "other.pem"))
        async with await asyncio.start_server(serve, "127.0.0.1", 0, ssl=context) as server:
            monkeypatch.setattr(fetch, "PORT", server.sockets[0].getsockname()[1])
            return await Fetcher(loopback).get(f"https://{host}/client.json?v=1")

    return get


def test_a_document_is_read_from_the_checked_address_under_its_hosts_name(get):
    assert run(get()) == {"a": 1}
    assert get.heard.startswith(b"GET /client.json?v=1 HTTP/1.1\r\nHost: client.example.com\r\n")


@pytest.mark.parametrize(
    "fault", [{"host": "other.example.com"}, {"trusted": False}, {"answer": b"Hello\r\n\r\n"}, {"answer": CHUNKED[:-9]}]
)
def test_a_wrong_certificate_or_a_broken_answer_is_refused(get, fault):
    with pytest.raises(FetchError, match="connection failed"):
        run(get(**fault))


def test_names_that_never_resolve_hold_up_no_other_lookup(monkeypatch):
    over = threading.Event()

    def look_up(host, *_, **__):
        if host != HOST:
            over.wait(20)
        return [(0, 0, 0, "", ("10.0.0.1", 443))]

    async def shared_pool(*_, **__):
        raise AssertionError("The loop's own lookups share a few threads.")

    async def crowd():
        slow = [Fetcher(seconds=0.2).get(f"https://slow{number}.example.com/a") for number in range(45)]
        await asyncio.gather(*slow, return_exceptions=True)
        await Fetcher().get(f"https://{HOST}/a")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    for loop in (asyncio.BaseEventLoop, uvloop.Loop):
        monkeypatch.setattr(loop, "getaddrinfo", shared_pool)
    with pytest.raises(FetchError, match="no public address"):
        run(crowd())
    over.set()
