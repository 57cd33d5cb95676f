"""Sample data for a simulated Mac. Each module here has a `fill(world)` that writes its own part."""

import importlib
import pkgutil

from gateway.simulator.world import World


def fill_all(world: World) -> None:
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        importlib.import_module(module.name).fill(world)
