"""What `open` has been asked to open: nothing yet."""

from gateway.simulator.world import World


def fill(world: World) -> None:
    world.write("opened", [])
