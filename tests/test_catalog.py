"""Every action of hammerspoon-mcp and apple-mcp-server, as the catalog lists them."""

import json

import pytest

from gateway.agents import SCOPES
from gateway.tools.registry import declared_actions
from tests.support.needs import shared

ACTIONS = {action.full_name: action for action in declared_actions()}


@pytest.fixture(scope="module")
def catalog():
    return json.loads(shared("catalog.json").read_text())


def sample_values(parameter):
    """Values that the peer accepts: each choice, or those at the bounds."""
    if "enum" in parameter:
        return parameter["enum"]
    if parameter["type"] in ("integer", "number"):
        return [parameter[key] for key in ("default", "max") if key in parameter]
    return []


def faults(row, action):
    schema = action.signature.properties
    if action.tier != row["tier"]:
        yield f"has the tier {action.tier}"
    if (action.lower and action.lower.tier) != row.get("lower_tier", {}).get("tier"):
        yield "has another lower tier"
    for name in set(action.signature.required) - {name for name, each in row["params"].items() if each["required"]}:
        yield f"requires {name}"
    for name, parameter in row["params"].items():
        if name not in schema:
            yield f"lacks {name}"
            continue
        if schema[name]["type"].replace("integer", "number") not in parameter["type"].replace("integer", "number"):
            yield f"takes {name} as {schema[name]['type']}"
        for value in sample_values(parameter):
            if value not in schema[name].get("enum", [value]) or value > schema[name].get("maximum", value):
                yield f"refuses {name}={value}"


def test_every_row_exists_with_its_parameters_and_its_tier(catalog):
    rows = {".".join(filter(None, [row["tool"], row.get("action")])): row for row in catalog["actions"]}
    assert len(rows) == 344
    assert sorted(rows.keys() - ACTIONS.keys()) == []
    assert [f"{name} {fault}" for name, row in rows.items() for fault in faults(row, ACTIONS[name])] == []


def test_a_wrong_tier_or_a_missing_parameter_is_caught():
    row = {"tier": "read", "params": {"loudness": {"type": "number", "required": True}}}
    assert list(faults(row, ACTIONS["apple_volume.set"])) == [
        "has the tier control",
        "requires level",
        "lacks loudness",
    ]


def test_at_most_ten_actions_are_unsupported():
    assert sum(not action.supported for action in ACTIONS.values()) <= 10


def test_each_resource_takes_the_call_path_and_needs_its_tier(catalog, agent):
    assert len(catalog["resources"]) == 4
    for row in catalog["resources"]:
        me, other = agent(row["tier"]), agent(*(SCOPES.keys() - {row["tier"]}))
        assert row["uri"] in [each["uri"] for each in me.rpc("resources/list")["resources"]]
        assert json.loads(me.rpc("resources/read", {"uri": row["uri"]})["contents"][0]["text"])["status"] == "ok"
        assert row["uri"] not in [each["uri"] for each in other.rpc("resources/list")["resources"]]
        assert (
            other.post("resources/read", {"uri": row["uri"]}).json()["error"]["data"]["error"]["code"] == "not_allowed"
        )
        assert [each["result"] for each in me.audit() + other.audit()] == ["ok", "not_allowed"]


@pytest.mark.parametrize(("tiers", "most"), [(("observe", "control"), 24_000), (SCOPES, 48_000)])
def test_tool_lists_are_small(agent, tiers, most):
    assert len(agent(*tiers).post("tools/list").content) <= most


def test_every_schema_is_one_that_all_clients_take(agent):
    for name, tool in agent().tools().items():
        schema = tool["inputSchema"]
        assert (schema["type"], bool(tool["description"])) == ("object", True), name
        assert not any(word in json.dumps(schema) for word in ('"$ref"', '"anyOf"', '"oneOf"', '"allOf"')), name
        assert all("type" in each for each in schema["properties"].values()), name
        for action in ACTIONS.values():
            if action.tool == name and action.name and action.supported:
                assert f"{action.name}({action.signature.form()})" in tool["description"]
