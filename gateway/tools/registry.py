"""Finds every tool that this package declares."""

import importlib
import pkgutil
from functools import cache

from gateway import tools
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
