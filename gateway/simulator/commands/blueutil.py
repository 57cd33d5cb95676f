"""blueutil, for the radio's power."""

from gateway.simulator.commands import NOT_INSTALLED, Exit, NotModelled
from gateway.simulator.world import World


def run(world: World, arguments: list[str]) -> str:
    with world.edit("machine") as machine:
        if not machine["blueutil"]:
            raise Exit(NOT_INSTALLED)
        if not machine["bluetooth_allowed"]:
            raise Exit(134, "Error: Received abort signal\n")
        match arguments:
            case ["--power"]:
                return f"{machine['bluetooth']:d}\n"
            case ["--power", "0" | "1" as power]:
                if not machine["stuck"]:
                    machine["bluetooth"] = power == "1"
                return ""
    raise NotModelled
