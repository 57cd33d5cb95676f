"""sysctl(8), for reading."""

from gateway.simulator.commands import Exit
from gateway.simulator.world import World


def run(world: World, arguments: list[str]) -> str:
    known = world.read("printed")["sysctl"]
    if unknown := [name for name in arguments if name not in known]:
        raise Exit(1, f"sysctl: unknown oid '{unknown[0]}'\n")
    return "".join(f"{name}: {known[name]}\n" for name in arguments)
