"""Load and interruptions, as agents meet them at /mcp."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.hammerspoon import eventually, lua_in


def test_two_hundred_simultaneous_calls_from_ten_agents_get_their_own_answers(gateway, agent):
    agents = [agent("control") for _ in range(10)]

    def call(number):
        return agents[number % 10].ok("apple_volume.set", level=number % 101)["volume"]

    with ThreadPoolExecutor(200) as pool:
        assert list(pool.map(call, range(200))) == [number % 101 for number in range(200)]
    assert [len(each.audit()) for each in agents] == [20] * 10


@pytest.mark.parametrize("how", ["reload", "crash"])
def test_a_call_cut_off_is_unknown_is_not_repeated_and_service_returns(gateway, agent, world, how):
    me = agent("unsafe", "observe")
    with (world.home / ".hammerspoon/init.lua").open("a") as configuration:
        configuration.write("returnedAt = hs.timer.secondsSinceEpoch()\n")
    simulator = lua_in(gateway, "hs.processInfo.processID")
    rest = "hs.reload() spoon.MacGateway:stop()" if how == "reload" else "hs.timer.usleep(30e6)"
    request = me.ask("hs_eval", code=f"hs.caffeinate.logOut() {rest}")

    def runs():
        return len(world.read("desktop")["session"]["requests"])

    with ThreadPoolExecutor() as pool:
        answer = pool.submit(request.approve)
        eventually(runs)
        if how == "crash":
            os.kill(simulator, signal.SIGKILL)
        assert answer.result()["error"]["code"] == "outcome_unknown"
    eventually(lambda: me.call("apple_volume.get")["status"] == "ok")
    assert lua_in(gateway, "hs.timer.secondsSinceEpoch() - returnedAt") < 2
    assert runs() == 1
