"""Simulated system commands, one module a program, each with `run(world, arguments) -> str | bytes`.

`run` returns what the program prints, and may read `sys.stdin.buffer`. It raises `Exit` to fail as the program
would, and `NotModelled` for arguments that it does not know. Each call starts a process, so import little.
"""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

NOT_INSTALLED = 127


class Exit(Exception):
    def __init__(self, status: int, stderr: str = "") -> None:
        self.status = status
        self.stderr = stderr


class NotModelled(Exception):
    pass


def prefix(mac_home: Path) -> list[str]:
    """What to give `Commands`."""
    return [sys.executable, "-P", "-X", "utf8", "-m", __name__, str(mac_home.absolute())]


def recorded(outputs: Mapping[tuple[str, ...], str], arguments: Sequence[str]) -> str:
    if tuple(arguments) not in outputs:
        raise NotModelled
    return outputs[tuple(arguments)]
