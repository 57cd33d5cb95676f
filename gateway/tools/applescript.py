"""Running an agent's own AppleScript."""

from typing import Annotated

from pydantic import Field

from gateway.agents import Tier
from gateway.tools.action import single
from gateway.tools.call import Call
from gateway.tools.plan import Plan


@single(Tier.UNSAFE)
async def hs_applescript(
    call: Call,
    script: Annotated[str, Field(min_length=1, max_length=50_000)],
    seconds: Annotated[float, Field(gt=0, le=300)] = 30,
) -> Plan:
    """Run AppleScript and return its result.

    It runs in `osascript`, so Hammerspoon is neither needed nor held up. After `seconds` it is killed, with
    whatever it started. Output past 200 kB is cut, and marked `truncated`.
    """
    return Plan("Run AppleScript.", {"Script": script}, lambda: call.script(script, deadline=seconds), undo=None)
