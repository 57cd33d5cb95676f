"""The direct route and the SDK's must give the same answer to every request."""

import copy
import itertools
import json

import pytest

from tests.support.wire import answer_of, modern, open_session

GOOD = [
    ("tools/list", {}),
    ("tools/call", {"name": "apple_volume", "arguments": {"action": "get"}}),
    ("tools/call", {"name": "apple_notes", "arguments": {"action": "search", "query": 'é "🎉"\n\u2028'}}),
    ("tools/call", {"name": "apple_volume", "arguments": {"action": "set", "level": "loud"}}),
    (
        "tools/call",
        {"name": "apple_mail", "arguments": {"action": "send", "to": "a@example.com", "subject": "s", "body": "b"}},
    ),
    ("tools/call", {"name": "no_such_tool"}),
]
GONE = object()
ODD_VALUES = [GONE, None, True, 0, -1.5, 2**70, "", "text", [], {}, {"x": None}]
PLACES = [
    "jsonrpc",
    "id",
    "method",
    "params",
    "result",
    "error",
    "extra",
    "params name",
    "params arguments",
    "params cursor",
    "params task",
    "params requestState",
    "params _meta",
    "params _meta progressToken",
]
MODERN_PLACES = [
    f"params _meta io.modelcontextprotocol/{key}"
    for key in ("protocolVersion", "clientCapabilities", "clientInfo", "logLevel")
]
ODD_HEADERS = {
    "Accept": ["application/json", "text/html", "*/*", "APPLICATION/JSON;q=0.9"],
    "Content-Type": ["text/plain", "application/json; charset=utf-8", "Application/JSON", "application/jsonl"],
    "MCP-Protocol-Version": [GONE, "", "2024-11-05", "2025-06-18", "2026-07-28", "2099-01-01"],
    "Mcp-Session-Id": [GONE, "", "unknown"],
    "Mcp-Method": [GONE, "ping"],
    "Mcp-Name": [GONE, "other", "=?base64?YXBwbGVfdm9sdW1l?="],
    "Mcp-Param-Action": ["other"],
}


def changed(document, keys, value):
    document = inner = copy.deepcopy(document)
    for key in keys[:-1]:
        inner = inner.setdefault(key, {})
    inner.pop(keys[-1], None)
    if value is not GONE:
        inner[keys[-1]] = value
    return document


def requests(me, era):
    fixed = {"Content-Type": "application/json"} | (open_session(me, era) if era.startswith("202") else {})
    for number, (method, params) in enumerate(GOOD):
        body, headers = (
            modern(method, params)
            if era == "modern"
            else ({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, {})
        )
        headers |= fixed
        yield body, list(headers.items())
        if number > 1:
            continue
        for place, value in itertools.product(PLACES + (MODERN_PLACES if era == "modern" else []), ODD_VALUES):
            yield changed(body, place.split(), value), list(headers.items())
        for name, values in ODD_HEADERS.items():
            yield from ((body, list(changed(headers, [name], value).items())) for value in values)
        yield from ((body, [*headers.items(), repeated]) for repeated in headers.items())


@pytest.mark.parametrize("era", ["sessionless", "2024-11-05", "2025-11-25", "modern"])
def test_both_routes_give_the_same_answers(gateway, agent, monkeypatch, era):
    me, endpoint = agent(tools=frozenset({"apple_volume", "apple_notes", "apple_mail.send"})), gateway.app.endpoint
    answer, answered = endpoint.direct.answer, []

    async def direct(*arguments):
        answered.append(await answer(*arguments))
        return answered[-1]

    async def declining(*arguments):
        return False

    def seen(route, body, headers):
        monkeypatch.setattr(endpoint.direct, "answer", route)
        response = me.http.post("/mcp", content=json.dumps(body), headers=headers)
        return response.status_code, answer_of(response) if "jsonrpc" in response.text else response.text

    for body, headers in list(requests(me, era)):
        ours = seen(direct, body, headers)
        if answered[-1]:
            assert ours == seen(declining, body, headers), (body, headers)
        assert ours[0] < 500, (body, headers)
    assert sum(answered) > 40
    assert answered.count(False) > 100
