"""lpstat, as the document `printed` has it."""

from gateway.simulator.commands import recorded
from gateway.simulator.world import World


def run(world: World, arguments: list[str]) -> str:
    return recorded({tuple(line.split()): text for line, text in world.read("printed")["lpstat"].items()}, arguments)
