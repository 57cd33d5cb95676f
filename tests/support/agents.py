"""An agent that calls a gateway over HTTP, with the owner at hand to decide its requests."""

import ssl
import time

import httpx2

succeeded = set()
"""The full name of each action that has answered `ok` in this process."""
quickest = {}
"""For each of them, the seconds that its quickest success took. For an approved one, from the approval on."""

_TLS = ssl.create_default_context()  # Making one for each client would take longer than most tests.


def http_client(url, **options):
    return httpx2.Client(base_url=url, timeout=60, trust_env=False, verify=_TLS, **options)


class TestAgent:
    """Actions are named `tool.action`, or `tool` alone. Pass an argument such as `from` as `**{"from": …}`."""

    __test__ = False

    def __init__(self, gateway, agent, token_id, token):
        self.gateway, self.record, self.name, self.token_id, self.token = gateway, agent, agent.name, token_id, token
        self.headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
        self.http = http_client(gateway.url, headers=self.headers)
        self.content = None
        """The content blocks of the latest result, where images are."""

    def post(self, method, params=None, **options):
        return self.http.post(
            "/mcp", json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}, **options
        )

    def rpc(self, method, params=None):
        response = self.post(method, params)
        assert response.status_code == 200, response.text
        assert "result" in response.json(), response.text
        return response.json()["result"]

    def tools(self):
        return {tool["name"]: tool for tool in self.rpc("tools/list")["tools"]}

    def call(self, full_name, /, **arguments):
        """The structured result, whatever its status."""
        tool, _, action = full_name.partition(".")
        started = time.perf_counter()
        result = self.rpc(
            "tools/call", {"name": tool, "arguments": {"action": action, **arguments} if action else arguments}
        )
        answer, self.content = result["structuredContent"], result["content"]
        assert result["isError"] == (answer["status"] == "error")
        if answer["status"] == "ok":
            _note_success(full_name, started)
        return answer

    def ok(self, full_name, /, **arguments):
        return expect("ok", self.call(full_name, **arguments))["result"]

    def error(self, full_name, /, **arguments):
        return expect("error", self.call(full_name, **arguments))["error"]

    def ask(self, full_name, /, **arguments):
        """A call that has to answer `pending`."""
        return Request(self, full_name, expect("pending", self.call(full_name, **arguments))["approval"])

    def approved(self, full_name, /, **arguments):
        """The result of a call that needs approval, gets it and succeeds."""
        return expect("ok", self.ask(full_name, **arguments).approve())["result"]

    def audit(self):
        return [row for row in self.gateway.store.audit.read(self.name) if row["tool"] != "owner"]


class Request:
    def __init__(self, agent, full_name, approval):
        self.agent, self.full_name, self.id, self.url = agent, full_name, approval["id"], approval["url"]

    @property
    def stored(self):
        return self.agent.gateway.store.approvals.get(self.id)

    @property
    def preview(self):
        """What the owner sees: `summary`, `facts`, `undo` and `warnings`."""
        return self.stored.preview

    def approve(self):
        """The structured result that the agent gets once the owner has approved."""
        return self._decide(True, "")

    def deny(self, note=""):
        return self._decide(False, note)

    def wait(self, seconds=45):
        started = time.perf_counter()
        answer = self.agent.call("gateway.wait", approval_id=self.id, seconds=seconds)
        if answer["status"] == "ok":
            _note_success(self.full_name, started)
        return answer

    def _decide(self, approve, note):
        gateway = self.agent.gateway
        if hasattr(gateway, "app"):
            # In the server, as the console does, which saves waiting for its next look at the database.
            gateway.on_loop(lambda: gateway.app.store.approvals.decide(self.id, approve, "in a test", note))
        else:
            gateway.store.approvals.decide(self.id, approve, "in a test", note)
        return self.wait()


def _note_success(full_name, started):
    succeeded.add(full_name)
    quickest[full_name] = min(quickest.get(full_name, 60), time.perf_counter() - started)


def expect(status, answer):
    assert answer["status"] == status, answer
    return answer
