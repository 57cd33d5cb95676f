import json

import pytest

from gateway.simulator.samples import fill_all
from tests.support.needs import ROOT


@pytest.mark.parametrize(("kind", "path"), [("v1", "/mcp"), ("v1-sse", "/sse"), ("v2", "/mcp")])
def test_the_client_connects_calls_refreshes_and_gets_an_approval(demo, start, kind, path):
    fill_all(demo.world)
    client = start("node", ROOT / "build/clients/client.mjs", kind, demo.url + path)
    client.consent("--scope", "observe", "read", "protected", paste=True)
    demo.command("approvals", "approve", client.expect(r"approve (\w+)\s")[1])
    report = json.loads(client.expect(r"report (.*)\n")[1])
    assert {"gateway", "apple_notes"} <= set(report["tools"])
    assert (report["refused"], report["refreshed"], report["approved"]) == ("not_allowed", True, "ok")
    assert (report.get("revision") == "2026-07-28") == (kind == "v2")
