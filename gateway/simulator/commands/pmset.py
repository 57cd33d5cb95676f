"""pmset(1), for putting the displays to sleep."""

from gateway.simulator.commands import NotModelled
from gateway.simulator.world import World


def run(world: World, arguments: list[str]) -> str:
    if arguments != ["displaysleepnow"]:
        raise NotModelled
    with world.edit("machine") as machine:
        machine["display_asleep"] = True
    return ""
