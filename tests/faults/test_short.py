import pytest

from gateway.protocol import connections, crowd
from gateway.store import approvals
from gateway.workers import commands
from gateway.workers.hammerspoon import worker
from tests.faults.limits import documented
from tests.faults.rig import Trial
from tests.faults.scenarios import SCENARIOS, run


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_gateway_holds_under_the_short_form(scenario, tmp_path):
    assert run(scenario, Trial(tmp_path)).failures == {}


def test_the_limits_that_are_tested_at_a_smaller_size_are_documented_at_their_real_one():
    real = {
        "Time for a request": connections.STALL_SECONDS,
        "Time for a connection": connections.IDLE_SECONDS,
        "Connections": crowd.MAX_CONNECTIONS,
        "Unanswered requests": crowd.MAX_HELD,
        "Cancelled and expired": approvals.MAX_UNDECIDED,
        "Request to Hammerspoon": worker.MAX_REQUEST,
        "A command's arguments": commands.MAX_ARGUMENTS,
    }
    assert {what: documented(what) for what in real} == real
