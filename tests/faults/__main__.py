"""Puts gateways of its own through faults, on loopback. See docs/faults.md."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from tests.faults.plants import PLANTS
from tests.faults.rig import Trial
from tests.faults.scenarios import SCENARIOS, run

parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=f"default: {' '.join(SCENARIOS)}")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--short", action="store_true", help="the sizes that the test suite uses")
parser.add_argument("--plants", action="store_true", help="plant each fault, and require its check to fail")
parser.add_argument("--small-disk", type=Path, metavar="DIR", help="a volume of at most 64 MB, which is really filled")
options = parser.parse_args()
if unknown := set(options.scenarios) - set(SCENARIOS):
    parser.error(f"there is no scenario {unknown.pop()}")


def attempt(name, plant=""):
    with tempfile.TemporaryDirectory() as folder:
        return run(name, Trial(Path(folder), options.seed, options.short or options.plants, plant, options.small_disk))


failed = False
for name in options.scenarios or SCENARIOS:
    if options.plants:
        for plant in (each for each in PLANTS.values() if each.scenario == name):
            missed = set(plant.claims) - set(attempt(name, plant.name).failures)
            print(f"{name}, {plant.name}: {f'MISSED by {missed}' if missed else 'caught'}", flush=True)
            failed |= bool(missed)
        continue
    started, trial = time.monotonic(), attempt(name)
    print(f"{name}: {'FAILED' if trial.failures else 'holds'} ({time.monotonic() - started:.0f} s)")
    lines = [f"{figure}: {value}" for figure, value in trial.figures.items()]
    lines += [f"NOT TRUE that {claim}: {evidence}" for claim, evidence in trial.failures.items()]
    print(*(f"  {line}" for line in lines), sep="\n", flush=True)
    failed |= bool(trial.failures)
sys.exit(failed)
