import asyncio
import socket
from contextlib import ExitStack, suppress

import pytest

from gateway.protocol import connections, crowd
from tests.support.gateways import ThreadGateway
from tests.support.hammerspoon import eventually
from tests.support.owner import signed_in
from tests.support.wire import STATUS, modern, raw_request

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n"


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(crowd, "SWEEP_SECONDS", 0.02)
        patch.setattr(crowd, "MAX_CONNECTIONS", 40)
        with ThreadGateway(tmp_path_factory.mktemp("own")) as gateway:
            yield gateway


@pytest.fixture
def connect(own):
    def connect(data=b""):
        client = stack.enter_context(socket.socket())
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.settimeout(20)
        client.connect(("127.0.0.1", own.settings.port))
        with suppress(ConnectionError):
            client.sendall(data)
        return client

    with ExitStack() as stack:
        yield connect
    own.close_agents()
    eventually(lambda: not served(own) and not own._server.server_state.tasks)


def served(gateway):
    return gateway.on_loop(lambda: list(gateway._server.server_state.connections))


def until_closed(client):
    heard = b""
    with suppress(ConnectionError):
        while data := client.recv(65536):
            heard += data
    return heard


@pytest.mark.parametrize(
    "large",
    [
        HEALTH + b"X: " + b"a" * 33_000 + b"\r\n\r\n",
        HEALTH + b"X: " + b"a" * 33_000,
        HEALTH + b"X: a\r\n" * 6000 + b"\r\n",
        b"GET /" + b"a" * 33_000,
    ],
    ids=["header", "unfinished", "many", "url"],
)
def test_a_head_past_the_limit_is_refused(connect, large):
    assert until_closed(connect(large)).startswith(b"HTTP/1.1 431 ")


def test_a_head_within_the_limit_is_served_whatever_body_comes_with_it(own, connect):
    headers = {"X": "a" * 32_000, "Connection": "close"}
    request = raw_request(own.agent().token, "tools/call", STATUS, headers=headers, padding=100_000)
    assert until_closed(connect(request)).startswith(b"HTTP/1.1 200 ")


def test_trailers_are_bounded_and_are_not_headers(own, connect):
    head = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n"
    bearer = f"Authorization: Bearer {own.agent().token}\r\n".encode()
    assert until_closed(connect(head + b"\r\n0\r\n" + bearer + b"\r\n")).startswith(b"HTTP/1.1 401 ")
    assert until_closed(connect(head + bearer + b"\r\n0\r\nX: " + b"a" * 400_000)).startswith(b"HTTP/1.1 431 ")


@pytest.mark.parametrize(
    "start",
    [
        HEALTH,
        b"POST /sign-in HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-www-form-urlencoded\r\n"
        b"Content-Length: 9999\r\n\r\n",
    ],
    ids=["head", "body"],
)
def test_a_request_that_drips_is_cut_off_and_not_logged(connect, monkeypatch, caplog, start):
    monkeypatch.setattr(connections, "STALL_SECONDS", 0.1)
    client = connect(start)

    def refused():
        try:
            client.send(b"a")
        except ConnectionError:
            return True

    eventually(refused)
    assert until_closed(connect(b"nonsense\r\n\r\n")).startswith(b"HTTP/1.1 400 ")
    assert not caplog.records


def test_a_connection_that_says_nothing_is_closed_but_a_quiet_stream_is_not(own, connect, monkeypatch):
    stream = connect(raw_request(own.agent().token, path="/sse"))
    assert stream.recv(15) == b"HTTP/1.1 200 OK"
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0.1)
    monkeypatch.setattr(connections, "STALL_SECONDS", 0.1)
    assert until_closed(connect()) == b""
    assert until_closed(connect(HEALTH + b"\r\n")).endswith(b"ok")
    assert len(served(own)) == 1


def test_of_pipelined_requests_only_the_first_is_answered_and_run(own, connect):
    me = own.agent()
    heard = until_closed(connect(raw_request(me.token, "tools/call", STATUS) * 50))
    assert (heard.count(b"HTTP/1.1 "), b"connection: close" in heard, len(me.audit())) == (1, True, 1)


def test_a_stream_with_a_request_behind_it_ends_when_its_client_goes(own, connect):
    client = connect(raw_request(own.agent().token, path="/sse") + HEALTH + b"\r\n")
    assert client.recv(15) == b"HTTP/1.1 200 OK"
    client.close()
    eventually(lambda: not own._server.server_state.tasks)


def test_a_client_that_never_reads_is_cut_off(own, connect, monkeypatch):
    large = {"jsonrpc": "2.0", "result": "a" * 2**24}
    monkeypatch.setattr("gateway.protocol.direct._tool_list", lambda *_: large)
    connect(raw_request(own.agent().token, "tools/list"))
    eventually(lambda: any(each.held > 2**20 for each in served(own)))
    monkeypatch.setattr(connections, "STALL_SECONDS", 0.1)
    eventually(lambda: not served(own))


def test_an_agent_cannot_park_unfinished_bodies_in_memory(own, connect, monkeypatch):
    monkeypatch.setattr(crowd, "MAX_HELD", 250_000)
    request = raw_request(own.agent().token, "tools/list", padding=100_000)
    other = connect(raw_request(own.agent().token, "tools/list", padding=100_000)[:-1])
    for _ in range(10):
        connect(request[:-1])
    eventually(lambda: [each.held > 90_000 for each in served(own)] == [True] * 4)
    other.send(b" ")
    assert other.recv(15) == b"HTTP/1.1 200 OK"


@pytest.mark.parametrize("hog", ["strangers", "agent"])
def test_whoever_holds_the_most_connections_gives_way(own, connect, hog):
    stream = connect(raw_request(own.agent().token, path="/sse"))
    assert stream.recv(15) == b"HTTP/1.1 200 OK"
    (first,) = served(own)
    opening = raw_request(own.agent().token, path="/sse")
    for _ in range(100):
        connect() if hog == "strangers" else connect(opening).recv(1)
    assert own.agent().ok("gateway.status")
    assert first in served(own)
    assert len(served(own)) <= 40


def test_a_queue_of_new_connections_does_not_take_a_turn_of_the_loop_each(own, connect):
    async def turns_to_accept():
        for _ in range(32):
            connect()
        turns = 0
        while len(own._server.server_state.connections) < 32:
            await asyncio.sleep(0)
            turns += 1
        return turns

    assert own.on_loop(turns_to_accept) < 16


def test_the_bodies_of_open_requests_count_as_held(own, connect, monkeypatch):
    monkeypatch.setattr(crowd, "MAX_HELD", 250_000)
    body, headers = modern("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    request = raw_request(own.agent().token, body["method"], body["params"], headers=headers, padding=100_000)
    for _ in range(6):
        assert connect(request).recv(15) == b"HTTP/1.1 200 OK"
    eventually(lambda: len(served(own)) == 3)


def test_strangers_whose_requests_wait_keep_out_nobody(own, connect, monkeypatch):
    async def long_poll(scope, receive, send):
        while (await receive())["type"] != "http.disconnect":
            pass

    owner = signed_in(own)
    assert owner.get("/agents").status_code == 200
    (owners,) = served(own)
    monkeypatch.setattr(own.app.asgi, "_pages", long_poll)
    for _ in range(39):
        connect(HEALTH + b"\r\n")
    eventually(lambda: sum(each.is_answering for each in served(own)) == 39)
    assert own.agent().ok("gateway.status")
    assert owners in served(own)
    owner.close()


def test_requests_for_an_old_stream_that_nobody_reads_are_held_back(own, connect):
    me = own.agent()
    stream, heard = connect(raw_request(me.token, path="/sse")), b""
    while b"session_id=" not in heard or not heard.endswith(b"\r\n"):
        heard += stream.recv(4096)
    path = "/sse/messages?session_id=" + heard.partition(b"session_id=")[2].split()[0].decode()
    assert me.http.post(path[:-32] + path[-32:].upper(), json={}).status_code == 404

    async def taken():
        reader, writer = await asyncio.open_connection("127.0.0.1", own.settings.port)
        count = 0
        try:
            while count < 300:
                writer.write(raw_request(me.token, "ping", id="a" * 100_000, path=path))
                await asyncio.wait_for(reader.readuntil(b"\r\n\r\nAccepted"), 1)
                count += 1
        except TimeoutError:
            return count
        finally:
            writer.close()

    assert 0 < asyncio.run(taken()) < 200
