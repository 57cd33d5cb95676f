"""The apps with documents, each with nothing open."""

from gateway.simulator.events.objects import install
from gateway.simulator.world import World


def fill(world: World) -> None:
    for app in ("TextEdit", "Preview", "Pages", "Numbers"):
        install(world, app, {})
    install(world, "Keynote", {"playing": False})
