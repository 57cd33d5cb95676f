"""Notification Center and Hammerspoon's alerts: nothing yet."""

from gateway.simulator.world import World


def fill(world: World) -> None:
    world.write("notices", {"banners": [], "alerts": [], "do_not_disturb": False, "refused": False})
