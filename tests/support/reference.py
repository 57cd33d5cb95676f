"""Writes docs/tools.md from the declarations, and from what the tests saw each action use."""

import re

from gateway.calls.own_tool import gateway
from gateway.tools.registry import declared_tools
from tests.support.needs import ROOT

PAGE = ROOT / "docs" / "tools.md"
INTRODUCTION = """# Tool reference

Generated from the declarations by `uv run pytest --write-reference`.

**No action has run on a Mac.** Each has run on the simulator, through `/mcp`. "Checked against" names the real
references that its requests were held to in those runs, and says where there is none.

A tool with several actions takes the argument `action`. `?` marks an optional argument. Tiers are in the
[security model](security.md#tiers).
"""
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤"}


def render(evidence):
    """`evidence` maps an action's full name to the phrases that say what it was checked against."""
    parts = [INTRODUCTION]
    for tool in [gateway, *declared_tools().values()]:
        if None not in tool.actions:
            parts.append(f"## {tool.name}\n" + (f"\n{tool.description}\n" if tool.description else ""))
        parts += [_action(action, evidence.get(action.full_name, ())) for action in tool.actions.values()]
    return "\n".join(parts)


def without_evidence(page):
    return re.sub(r"(?m)^(- Checked against: ).+$", r"\1", page)


def _action(action, evidence):
    lines = [f"{'###' if action.name else '##'} {action.full_name}", "", action.doc, "", f"- Tier: {_tier(action)}"]
    if arguments := [_argument(action.signature, name) for name in action.signature.properties]:
        lines.append(f"- Arguments: {'; '.join(arguments)}")
    if action.resource:
        lines.append(f"- Also the resource `{action.resource}`")
    if not action.supported:
        lines.append("- Unsupported: it answers `unsupported`, and is left out of tool lists")
    elif action.tier is not None:
        lines.append(f"- Checked against: {'; '.join(sorted(evidence)) or 'the simulator alone'}. Not run on a Mac.")
    return "\n".join([*lines, ""])


def _tier(action):
    text = f"`{action.tier}`" if action.tier else "none; every agent has it"
    if action.lower:
        names = " and ".join(f"`{action.signature.public_names[name]}`" for name in action.lower.without)
        text += f", or `{action.lower.tier}` without {names}"
    return f"{text}; also `protected` if {action.protected_if}" if action.protected_if else text


def _argument(signature, name):
    short, default = signature.properties[name], signature.schema["properties"][name].get("default")
    details = [" or ".join(map(str, short.get("enum", ()))) or short.get("type", "any")]
    details += [f"{sign} {short[key]:,}" for key, sign in _BOUNDS.items() if key in short]
    details += (
        []
        if default in (None, "", [])
        else [f"default {str(default).lower() if isinstance(default, bool) else default}"]
    )
    return f"`{name}{'' if name in signature.required else '?'}` ({', '.join(details)})"
