"""Hammerspoon itself."""

from typing import Annotated

from pydantic import Field

from gateway.agents import Tier
from gateway.tools.action import single
from gateway.tools.call import Call
from gateway.tools.plan import Plan


@single(Tier.OBSERVE)
async def hs_health(call: Call) -> object:
    """Check that Hammerspoon answers.

    It is `busy` while it runs Lua or waits for an app, and the error is `unavailable` when it is not connected.
    """
    if call.mac.hammerspoon.health().state == "busy":
        return {"state": "busy"}
    return {"state": "ready", **await call.hs("hammerspoon.health", deadline=3)}


@single(Tier.UNSAFE)
async def hs_eval(
    call: Call,
    code: Annotated[str, Field(min_length=1, max_length=100_000)],
    milliseconds: Annotated[int, Field(alias="timeoutMs", ge=100, le=30_000)] = 10_000,
) -> Plan:
    """Run Lua in Hammerspoon.

    The result has the code's `value` and what it `printed`. The Spoon must also be started with `allowEval = true`.
    """
    seconds = milliseconds / 1000

    async def run() -> object:
        return await call.hs("hammerspoon.eval", code=code, seconds=seconds, deadline=seconds + 2)

    return Plan("Run Lua code in Hammerspoon.", {"Code": code}, run, undo=None)
