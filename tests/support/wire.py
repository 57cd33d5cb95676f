"""MCP messages by hand, for tests of the transport."""

import json

STATUS = {"name": "gateway", "arguments": {"action": "status"}}
MODERN = "2026-07-28"


def events(lines):
    return (json.loads(line[5:]) for line in lines if line.startswith("data:") and "{" in line)


def answer_of(response):
    """The JSON-RPC message in a response, whether that is JSON or a stream."""
    if "event-stream" in response.headers.get("content-type", ""):
        return list(events(response.text.split("\n")))[-1]
    return response.json()


def initialize(agent, version="2025-11-25", capabilities=None):
    client = {"name": "sample", "version": "1"}
    return agent.post(
        "initialize", {"protocolVersion": version, "capabilities": capabilities or {}, "clientInfo": client}
    )


def open_session(agent, version="2025-11-25", capabilities=None):
    """The headers that later requests carry."""
    session_id = initialize(agent, version, capabilities).headers.get("mcp-session-id")
    headers = {"MCP-Protocol-Version": version} | ({"Mcp-Session-Id": session_id} if session_id else {})
    done = agent.http.post("/mcp", json={"jsonrpc": "2.0", "method": "notifications/initialized"}, headers=headers)
    assert done.status_code == 202
    return headers


def modern(method, params=None, capabilities=None):
    """The body and headers of a stateless request."""
    meta = {
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientCapabilities": capabilities or {},
    }
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {**(params or {}), "_meta": meta}}
    headers = {"MCP-Protocol-Version": MODERN, "Mcp-Method": method}
    return body, headers | ({"Mcp-Name": params["name"]} if method == "tools/call" else {})


def raw_request(token, method=None, params=None, *, id=1, path="/mcp", headers=None, padding=0):
    """The bytes of a POST or, without a method, of a GET."""
    message = {"jsonrpc": "2.0", "id": id, "method": method, "params": params or {}}
    body = json.dumps(message).encode() + b" " * padding if method else b""
    fields = {
        "Host": "localhost",
        "Authorization": f"Bearer {token}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        "Content-Length": len(body),
    } | (headers or {})
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"{'POST' if method else 'GET'} {path} HTTP/1.1\r\n{head}\r\n".encode() + body
