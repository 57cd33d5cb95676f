"""Finds every tool that this package declares."""

import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache

from gateway import tools
from gateway.errors import OwnerError, suggest
from gateway.tools.action import Action, Tool


@cache
def declared_tools() -> dict[str, Tool]:
    found: dict[str, Tool] = {}
    for module in pkgutil.walk_packages(tools.__path__, f"{tools.__name__}."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, Tool) and found.setdefault(value.name, value) is not value:
                raise TypeError(f"The tool {value.name} is declared twice")
    return dict(sorted(found.items()))


def declared_actions() -> list[Action]:
    return [action for tool in declared_tools().values() for action in tool.actions.values()]


def parse_tools(names: Iterable[str]) -> frozenset[str] | None:
    """Reads an agent's tool list as people type it. `all` gives None, which is no list."""
    words = {word for name in names for word in name.lower().replace(",", " ").split()}
    if words == {"all"}:
        return None
    known = ["gateway", *declared_tools(), *(action.full_name for action in declared_actions())]
    if unknown := sorted(words.difference(known)):
        raise OwnerError(f"There is no tool or action {unknown[0]!r}.{suggest(unknown[0], known)}")
    return frozenset(words)
