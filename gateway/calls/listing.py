"""What an agent is shown: only the tools, actions and arguments that it may use."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from gateway.agents import Grant, Place, Tier
from gateway.calls.policy import Policy
from gateway.tools.action import Action, Tool

_LOSSLESS = (Tier.OBSERVE, Tier.CONTROL, Tier.READ, Tier.WRITE, Tier.CAPTURE, None)
_CLOSED = (Tier.OBSERVE, Tier.CONTROL, None)


@dataclass(frozen=True, slots=True)
class _Offer:
    action: Action
    tier: Tier | None
    """The highest tier at which the agent can use the action."""
    asks: bool
    hidden: frozenset[str] = frozenset()
    """Arguments that would take the call to a tier that the agent lacks."""


@dataclass(frozen=True, eq=False)
class Listing:
    """In MCP's own form, and written out only when it is asked for, since that takes each action's schema."""

    _offers: list[tuple[Tool, list[_Offer]]]

    @cached_property
    def tools(self) -> list[dict[str, Any]]:
        return [_tool(tool, offers) for tool, offers in self._offers]

    @cached_property
    def resources(self) -> list[dict[str, Any]]:
        return [_resource(offer.action) for _, offers in self._offers for offer in offers if offer.action.resource]


class Listings:
    def __init__(self, tools: Mapping[str, Tool], policy: Policy) -> None:
        self._tools = tools
        self._policy = policy
        self._cached = lru_cache(maxsize=64)(self._build)

    def for_grant(self, grant: Grant) -> Listing:
        return self._cached(grant.tiers, grant.tools, tuple(grant.places.items()))

    def _build(
        self, tiers: frozenset[Tier], names: frozenset[str] | None, places: tuple[tuple[Place, frozenset[str]], ...]
    ) -> Listing:
        grant, offered = Grant(tiers, names, places=dict(places)), []
        for tool in self._tools.values():
            if offers := [offer for action in tool.actions.values() if (offer := self._offer(grant, action))]:
                offered.append((tool, offers))
        return Listing(offered)

    def _offer(self, grant: Grant, action: Action) -> _Offer | None:
        if not action.supported:
            return None
        full = self._policy.at(action.tier, grant, action)
        if not full.refused:
            raised = action.protected_if and Tier.PROTECTED in grant.tiers and action.tier is not Tier.UNSAFE
            return _Offer(action, Tier.PROTECTED if raised else full.tier, full.verdict == "ask")
        if action.lower and not (lower := self._policy.at(action.lower.tier, grant, action)).refused:
            hidden = frozenset(action.signature.public_names[name] for name in action.lower.without)
            return _Offer(action, lower.tier, lower.verdict == "ask", hidden)
        return None


def _tool(tool: Tool, offers: list[_Offer]) -> dict[str, Any]:
    properties: dict[str, Any] = {}
    for offer in offers:
        for name, schema in offer.action.signature.properties.items():
            if name not in offer.hidden:
                properties[name] = _either(properties[name], schema) if name in properties else schema
    first = offers[0]
    if first.action.name is None:
        description, required = _describe(first), first.action.signature.required
    else:
        lines = [f"{each.action.name}({each.action.signature.form(each.hidden)}) {_describe(each)}" for each in offers]
        description, required = "\n".join(filter(None, [tool.description, *lines])), ["action"]
        properties = {"action": {"type": "string", "enum": [offer.action.name for offer in offers]}, **properties}
    schema = {"type": "object", "properties": properties} | ({"required": required} if required else {})
    return {"name": tool.name, "description": description, "inputSchema": schema, "annotations": _annotations(offers)}


def _describe(offer: _Offer) -> str:
    return f"{offer.action.summary} Needs approval." if offer.asks else offer.action.summary


def _either(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """A schema that admits what both of two actions' arguments of one name admit."""
    shared = {key: value for key, value in one.items() if other.get(key) == value}
    if "enum" in one and "enum" in other:
        shared["enum"] = list(dict.fromkeys([*one["enum"], *other["enum"]]))
    if {one.get("type"), other.get("type")} == {"integer", "number"}:
        shared["type"] = "number"
    return shared


def _annotations(offers: list[_Offer]) -> dict[str, bool]:
    """Only the hints that differ from MCP's defaults, which assume the worst."""
    hints = {}
    if not any(offer.action.changes(offer.tier) or offer.action.tier is None for offer in offers):
        hints["readOnlyHint"] = True
    elif all(offer.tier in _LOSSLESS for offer in offers):
        hints["destructiveHint"] = False
    if all(offer.tier in _CLOSED for offer in offers):
        hints["openWorldHint"] = False
    return hints


def _resource(action: Action) -> dict[str, Any]:
    name = str(action.resource).partition("://")[2]
    return {"uri": action.resource, "name": name, "description": action.summary, "mimeType": "application/json"}
