import inspect
from contextlib import ExitStack

import uvloop

from tests.faults.calls import calls
from tests.faults.disk import disk
from tests.faults.endpoints import endpoints
from tests.faults.flood import flood
from tests.faults.kills import drains, kills
from tests.faults.limits import limits
from tests.faults.parsers import parsers
from tests.faults.plants import PLANTS

SCENARIOS = {each.__name__: each for each in (kills, drains, calls, flood, disk, limits, endpoints, parsers)}


def run(name, trial):
    scenario = SCENARIOS[name]
    with ExitStack() as stack:
        if trial.plant and scenario is parsers:  # The others' plants go into their gateway's process.
            stack.callback(PLANTS[trial.plant].apply().stop)
        uvloop.run(scenario(trial)) if inspect.iscoroutinefunction(scenario) else scenario(trial)
    return trial
