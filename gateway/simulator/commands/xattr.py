"""xattr(1). What is written is kept in the document `attributes`, by file name."""

from pathlib import Path

from gateway.simulator.commands import Exit, NotModelled
from gateway.simulator.world import World


def run(world: World, arguments: list[str]) -> str:
    if len(arguments) != 4 or arguments[0] != "-w":
        raise NotModelled
    _, name, value, path = arguments
    if not Path(path).exists():
        raise Exit(1, f"xattr: No such file: {path}\n")
    with world.edit("attributes") as attributes:
        attributes.setdefault(Path(path).name, {})[name] = value
    return ""
