"""`serve` and `demo`."""

import gc
from pathlib import Path

from gateway.cli.common import Commands, Options, command
lazy from gateway.cli.demo import run_demo
lazy from gateway.cli.running import run_real
lazy from gateway.libraries import load_sparingly


def add_commands(commands: Commands) -> None:
    real, simulated = command(commands, "serve", serve), command(commands, "demo", demo)
    for parser in (real, simulated):
        parser.add_argument("--port", metavar="N", type=int, help="default: 8765; 0 takes any free port")
        parser.add_argument("--public-url", metavar="URL", help="the tunnel's address")
    simulated.add_argument("--mac-home", metavar="DIR", type=Path, help="the simulated Mac's ~, filled if empty")


def serve(options: Options) -> None:
    """Run the gateway, on loopback only."""
    gc.disable()  # Start-up makes little garbage, and `run` turns it back on.
    load_sparingly()
    run_real(options)


def demo(options: Options) -> None:
    """Run the gateway against a simulated Mac."""
    load_sparingly()
    run_demo(options)
