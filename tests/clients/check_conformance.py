"""The official suite's scenarios that apply to a server without its fixture tools."""

import json
import socket

import pytest

from tests.support.oauth import OAuthClient

SCENARIOS = {
    "server-initialize": "2025-11-25",
    "server-session-lifecycle": "2025-11-25",
    "ping": "2025-11-25",
    "tools-list": "2025-11-25",
    "server-sse-multiple-streams": "2025-11-25",
    "dns-rebinding-protection": "2025-11-25",
    "http-header-validation": "2026-07-28",
    "server-stateless": "2026-07-28",
    "caching": "2026-07-28",
}
NOT_APPLICABLE = {
    # These call the suite's fixture tools, test_missing_capability and test_trigger_tool_change.
    "server-stateless": {
        "sep-2575-server-rejects-undeclared-capability",
        "sep-2575-missing-capability-http-400",
        "sep-2575-server-sends-tools-list-changed-on-subscription",
    },
    # The gateway declares no prompts.
    "caching": {"sep-2549-prompts-list-caching-hints"},
}


def checks(folder):
    return [check for path in folder.rglob("checks.json") for check in json.loads(path.read_text())]


@pytest.fixture
def authorized(demo):
    (demo.home / "token").write_text(demo.agent().token)
    yield
    (demo.home / "token").unlink()


@pytest.mark.parametrize(("scenario", "revision"), [*SCENARIOS.items(), ("tools-list", "2026-07-28")])
def test_the_server_passes(demo, authorized, start, tmp_path, scenario, revision):
    options = "--scenario", scenario, "--spec-version", revision, "--output-dir", tmp_path
    start("conformance", "server", "--url", f"{demo.url}/mcp", *options).finish(check=False)
    found = checks(tmp_path)
    assert any(check["status"] == "SUCCESS" for check in found)
    failed = {check["id"] for check in found if check["status"] in ("FAILURE", "WARNING")}
    assert failed == NOT_APPLICABLE.get(scenario, set())


def test_the_authorization_server_passes(demo, start, tmp_path):
    client = OAuthClient(demo, redirect_uris=["http://127.0.0.1/callback"])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = "--client-id", client.id, "--resource", f"{demo.url}/mcp", "--port", port, "--output-dir", tmp_path
    suite = start("conformance", "authorization", "--url", demo.url, *options)
    suite.consent("--scope", "observe")
    suite.finish()
    results = {check["id"]: check["status"] for check in checks(tmp_path)}
    assert set(results.values()) == {"SUCCESS"}, results
    assert "authorization-code-grant" in results
