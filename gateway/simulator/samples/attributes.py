"""The extended attributes that `xattr` has written: none yet."""

from gateway.simulator.world import World


def fill(world: World) -> None:
    world.write("attributes", {})
