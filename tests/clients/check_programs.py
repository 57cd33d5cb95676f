"""Programs that people use, set up with what `mac-gateway connect` prints."""

import json
import shlex

import pytest

from tests.support.wire import STATUS


def steps(demo, client):
    return [words for line in demo.command("connect", client).stdout.splitlines() if (words := shlex.split(line, True))]


def has_used_its_token(demo, name):
    return any(token["first_used_at"] for token in demo.store.tokens.of(demo.store.agents.named(name).id))


def test_claude_code_logs_in_and_connects(demo, start):
    add, login = steps(demo, "claude-code")
    start(*add).finish()
    claude = start(*login, "--no-browser")
    name = claude.consent("--scope", "observe", paste=True)
    claude.finish()
    assert "Connected" in start("claude", "mcp", "list").finish()
    assert has_used_its_token(demo, name)


@pytest.mark.parametrize("registration", ["dcr", "cimd"])
def test_codex_logs_in_and_lists_the_tools(demo, start, registration):
    (add,) = steps(demo, "codex")
    adding = start(*add)
    name = adding.consent("--scope", "observe")
    adding.finish()
    login = start("codex", "mcp", "login", "mac", "--no-browser", "--oauth-client-registration", registration)
    login.consent("--reconnect", name, paste=True)
    login.finish()
    codex = start("codex", "app-server")
    codex.type(json.dumps({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "a", "version": "1"}}}))
    codex.expect('"result"')
    codex.type(json.dumps({"id": 2, "method": "mcpServerStatus/list", "params": {}}))
    assert "hs_list_windows" in codex.expect(r'\{"id":2,.*\n')[0]
    assert has_used_its_token(demo, name)


def test_the_inspector_logs_in_and_calls_a_tool(demo, start):
    options = "--method", "tools/call", "--tool-name", "hs_list_windows", "--callback-url", "http://127.0.0.1:0/back"
    inspector = start("mcp-inspector", "--cli", f"{demo.url}/mcp", *options)
    name = inspector.consent("--scope", "observe")
    inspector.finish()
    assert [row["result"] for row in demo.store.audit.read(name) if row["tool"] == "hs_list_windows"] == ["ok"]


def test_mcp_remote_serves_a_stdio_client(demo, start):
    server = json.loads(demo.command("connect", "stdio").stdout.split("\n\n")[1])["mcpServers"]["mac"]
    bridge = start(*server["args"][1:])
    bridge.consent("--scope", "observe")
    bridge.expect("Proxy established")
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "sample", "version": "1"}}
    bridge.type(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}))
    bridge.expect('"serverInfo"')
    bridge.type(json.dumps({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": STATUS}))
    assert '"status":"ok"' in bridge.expect(r'"structuredContent".*\n')[0]
