"""The simulator's child: `python -m gateway.simulator.events MAC_HOME`."""

import sys
from pathlib import Path

from gateway.simulator.events import scripts
from gateway.simulator.events.backend import SimulatedApps
from gateway.simulator.world import World
from gateway.workers.applescript.serving import serve

if __name__ == "__main__":
    apps = SimulatedApps(World(Path(sys.argv[1])))
    serve(lambda: apps, scripts.run)
