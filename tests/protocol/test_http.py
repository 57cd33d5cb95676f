import json
import socket

import pytest
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from gateway.protocol.http import MAX_BODY
from gateway.protocol.lines import MAX_SESSIONS
from tests.support.agents import http_client
from tests.support.owner import signed_in
from tests.support.wire import STATUS, answer_of, initialize, open_session

BOTH = "application/json, text/event-stream"
JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize("version", HANDSHAKE_PROTOCOL_VERSIONS)
@pytest.mark.parametrize("accept", ["application/json", "text/event-stream", BOTH, "*/*", ""])
def test_every_handshake_revision_is_served_as_json_and_as_a_stream(agent, version, accept):
    me = agent()
    me.http.headers["Accept"] = accept
    opened = initialize(me, version)
    assert answer_of(opened)["result"]["protocolVersion"] == version
    assert ("event-stream" in opened.headers["content-type"]) == (accept not in ("application/json", ""))
    response = me.post("tools/call", STATUS, headers=open_session(me, version))
    assert answer_of(response)["result"]["structuredContent"]["result"]["agent"] == me.name
    assert response.headers["content-type"] in (accept or "application/json").replace("*/*", BOTH)


def test_it_listens_on_loopback_only(gateway):
    assert gateway._server._listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize("path", ["/mcp", "/sse", "/healthz", "/", "/sign-in", "/static/console.css", "/.well-known/x"])
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "evil.example"}, 421),
        ({"Host": "localhost.evil.example"}, 421),
        ({"Host": "evil.example", "X-Forwarded-Host": "localhost"}, 421),
        ([("Host", "localhost"), ("Origin", "https://evil.example")], 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "null", "Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_host_and_origin_are_checked_on_every_route(agent, path, headers, status):
    me = agent()
    assert me.http.get(path, headers=headers).status_code == me.http.post(path, headers=headers).status_code == status


def test_urls_come_from_the_settings_whatever_the_headers_say(start_gateway):
    me = start_gateway(public_url="https://Mac.Example.com/mcp").agent()
    for host in ("mac.example.com", "localhost"):
        me.http.headers.update({"Host": host, "X-Forwarded-Host": "evil.example", "Origin": "https://mac.example.com"})
        request = me.ask("apple_mail.send", to="a@example.com", subject="s", body="b")
        assert request.url == f"https://mac.example.com/approvals/{request.id}"


def test_only_a_listed_browser_client_gets_cors_and_never_on_the_console(start_gateway):
    me, listed = start_gateway(cors_origins=["https://app.example"]).agent(), {"Origin": "https://app.example"}
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization, mcp-name"}
    preflight = http_client(me.gateway.url).options("/mcp", headers=listed | asking)
    assert (preflight.status_code, preflight.headers["access-control-allow-origin"]) == (200, "https://app.example")
    assert "Mcp-Session-Id" in me.post("tools/list", headers=listed).headers["access-control-expose-headers"]
    assert me.http.get("/", headers=listed).status_code == 403
    assert me.http.options("/mcp", headers={"Origin": "https://other.example"} | asking).status_code == 403


def test_without_a_good_token_there_is_only_a_challenge(gateway, agent, skip_ahead):
    me = agent(expires_at=gateway.store.agents.get(agent().record.id).created_at + 100)
    cookie_only = signed_in(gateway).post("/mcp", json={})
    assert (cookie_only.status_code, "resource_metadata=" in cookie_only.headers["www-authenticate"]) == (401, True)
    assert me.post("tools/list", headers={"Authorization": f"bearer  {me.token}"}).status_code == 200
    assert me.post("tools/list", headers={"Authorization": f"Bearer {me.token}0"}).status_code == 401
    skip_ahead(101)
    assert 'error="invalid_token"' in me.post("tools/list").headers["www-authenticate"]


def test_healthz_tells_nothing(gateway):
    assert http_client(gateway.url).get("/healthz").text == "ok"


def test_a_trailing_slash_is_not_a_redirect(agent):
    assert agent().http.post("/mcp/", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).status_code == 200


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b"{", -32700),
        (b"", -32700),
        (b"\xff\xfe", -32700),
        (b"[" * 100_000, -32700),
        (b"[]", -32600),
        (b'{"id": 1}', -32600),
        (b'"\\ud800"', -32700),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_body_gets_a_clear_error_and_the_server_goes_on(agent, body, code):
    me = agent()
    response = me.http.post("/mcp", content=body, headers=JSON)
    assert (response.status_code, response.json()["error"]["code"]) == (400, code)
    me.ok("gateway.status")


@pytest.mark.parametrize(
    ("name", "arguments", "code", "words"),
    [
        ("hs_helth", {}, "not_found", "Did you mean hs_health?"),
        ("apple_volume", {}, "invalid_arguments", "get, set"),
        ("apple_volume", {"action": ["get"]}, "invalid_arguments", "needs a known `action`"),
        ("apple_volume.louder", {}, "invalid_arguments", "needs a known `action`"),
        (
            "apple_volume.set",
            {},
            "invalid_arguments",
            'level is required. Call it as apple_volume(action: "set", level: number)',
        ),
        ("apple_volume.set", {"level": 5, "lvl": 5}, "invalid_arguments", "no argument 'lvl'"),
        ("apple_volume.set", {"level": "loud"}, "invalid_arguments", "level: Input should be a valid number"),
        ("apple_volume.set", {"level": True}, "invalid_arguments", "not true or false"),
        ("apple_volume.set", {"level": "nan"}, "invalid_arguments", "level: "),
        ("apple_volume.set", {"level": 101}, "invalid_arguments", "100"),
        ("hs_window_layout", {"preset": "center", "windowId": 10**30}, "invalid_arguments", "too large"),
        ("apple_notes.create", {"title": 5}, "invalid_arguments", "title: Input should be a valid string"),
        ("gateway.wait", {"approval_id": "x", "seconds": 46}, "invalid_arguments", "45"),
    ],
)
def test_a_wrong_call_is_told_what_is_wrong(agent, name, arguments, code, words):
    me = agent()
    assert me.error(name, **arguments)["code"] == code
    assert words in me.content[0]["text"]


def test_numbers_as_text_and_nulls_for_missing_arguments_are_understood(agent):
    assert agent().ok("hs_audio_volume", volume="35", muted=None, direction=None)["volume"] == 35


def test_a_blank_that_is_no_value_means_not_given_unless_the_argument_is_required(agent):
    me = agent()
    assert me.ok("apple_notes.list", folder="", limit="", title="") == me.ok("apple_notes.list")
    assert "query: String should have at least 1" in me.error("apple_notes.search", query="")["message"]


def test_a_body_over_the_limit_is_refused_before_it_is_sent(gateway, agent):
    me = agent()
    with socket.create_connection(("127.0.0.1", gateway.settings.port), timeout=20) as raw:
        head = f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {me.token}\r\n"
        raw.sendall(f"{head}Content-Length: {10**10}\r\n\r\n".encode())
        assert raw.recv(100).startswith(b"HTTP/1.1 413")
    chunked = me.http.post("/mcp", content=iter([b" " * MAX_BODY, b"{}"]), headers=JSON)
    assert (chunked.status_code, "1,048,576 bytes" in chunked.text) == (413, True)
    exact = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}).encode().ljust(MAX_BODY)
    assert me.http.post("/mcp", content=exact, headers=JSON).status_code == 200


def test_a_body_that_is_held_back_until_after_revocation_is_refused(gateway, agent):
    me, body = agent(), json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": STATUS}).encode()
    with socket.create_connection(("127.0.0.1", gateway.settings.port), timeout=20) as raw:
        head = f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {me.token}\r\nExpect: 100-continue\r\n"
        raw.sendall(f"{head}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n".encode())
        assert raw.recv(100).startswith(b"HTTP/1.1 100")
        gateway.command("agents", "revoke", me.name)
        raw.sendall(body)
        assert raw.recv(100).startswith(b"HTTP/1.1 401")


def test_a_head_request_is_answered(gateway):
    assert http_client(gateway.url).head("/healthz").headers["content-length"] == "2"


def test_a_session_belongs_to_its_agent_and_ends_on_delete(agent):
    me, other = agent(), agent()
    session = open_session(me)
    assert other.post("tools/call", STATUS, headers=session).status_code == 404
    assert other.http.delete("/mcp", headers=session).status_code == 404
    assert me.post("tools/call", STATUS, headers=session).status_code == 200
    assert me.http.delete("/mcp", headers=session).status_code == 200
    assert me.post("tools/call", STATUS, headers=session).status_code == 404


def test_a_client_that_never_ends_its_sessions_loses_only_its_stalest(agent):
    me = agent()
    busy, idle = open_session(me), open_session(me)
    for _ in range(MAX_SESSIONS - 1):
        me.post("tools/list", headers=busy)
        initialize(me)
    assert (me.post("ping", headers=busy).status_code, me.post("ping", headers=idle).status_code) == (200, 404)
