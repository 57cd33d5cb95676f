"""The playback keys that have been pressed: none yet."""

from gateway.simulator.world import World


def fill(world: World) -> None:
    world.write("media_keys", [])
