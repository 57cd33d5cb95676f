import pytest

from tests.faults.rig import Trial
from tests.faults.scenarios import SCENARIOS, run


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_gateway_holds_under_the_short_form(scenario, tmp_path):
    assert run(scenario, Trial(tmp_path)).failures == {}
