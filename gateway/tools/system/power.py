"""Locking, sleeping, staying awake, and ending the owner's session or the Mac's."""

from functools import partial
from typing import Annotated, Any

from pydantic import Field

from gateway import clock
from gateway.agents import Tier
from gateway.tools.action import Effect, Lower, single
from gateway.tools.call import Call
from gateway.tools.plan import Plan
from gateway.tools.system import tool


@single(Tier.CONTROL, effects=["lock_screen"])
async def hs_lock_screen(call: Call) -> object:
    """Lock the screen.

    Only the owner can unlock it. Until then, windows cannot be seen or moved.
    """
    return await lock(call)


@tool.action(Tier.CONTROL, effects=["lock_screen"])
async def lock(call: Call) -> object:
    """Lock the screen."""
    return await call.hs("power.lock")


@single(
    Tier.CONTROL,
    lower=Lower(Tier.OBSERVE, without=("awake",)),
    effects=[
        Effect("keep_awake", lambda given: given["awake"] is True),
        Effect("allow_sleep", lambda given: given["awake"] is False),
    ],
)
async def hs_keep_awake(call: Call, awake: bool | None = None) -> Plan:
    """Read or set the hold on sleep.

    The hold keeps the display, and so the Mac, awake until it is released or Hammerspoon reloads. One that the owner's
    configuration took is reported as `held_by: "owner"`, and is never released.
    """
    if awake is None:
        return Plan("Read the hold on sleep.", {}, partial(_hold, call, "awake"), undo="It changes nothing.")
    if awake:
        return Plan("Keep the display awake.", {}, partial(_hold, call, "hold"), undo="Release the hold.")
    return await decaffeinate(call)


@tool.action(Tier.CONTROL, effects=["keep_awake"])
async def caffeinate(call: Call, minutes: Annotated[float, Field(gt=0, le=10_080)] = 60) -> object:
    """Stay awake a while.

    It replaces the gateway's earlier hold, and lasts an hour by default.
    """
    return await _hold(call, "hold", seconds=minutes * 60)


@tool.action(Tier.CONTROL, effects=["allow_sleep"])
async def decaffeinate(call: Call) -> Plan:
    """Allow sleep again.

    Only the gateway's own hold ends. The Mac may then fall asleep, out of every agent's reach.
    """
    run = partial(_hold, call, "release")
    return Plan("Let the Mac sleep when idle.", {}, run, undo="Take the hold again before it sleeps.", cuts_link=True)


@tool.action(Tier.PROTECTED)
async def sleep(call: Call) -> Plan:
    """Put the Mac to sleep."""

    async def run() -> object:
        await call.hs("power.sleep")
        return {"requested": "sleep", "note": "It starts in a second."}

    return Plan("Put the Mac to sleep.", {}, run, undo="Wake it, at the Mac.", cuts_link=True)


@tool.action(Tier.BLOCKED)
async def shutdown(call: Call) -> Plan:
    """Turn the Mac off."""
    return _ending(call, "shutdown", "Shut the Mac down.")


@tool.action(Tier.BLOCKED)
async def restart(call: Call) -> Plan:
    """Restart the Mac."""
    return _ending(call, "restart", "Restart the Mac.")


@tool.action(Tier.BLOCKED)
async def logout(call: Call) -> Plan:
    """Log the owner out."""
    return _ending(call, "logout", "Log you out of the Mac.")


def _ending(call: Call, operation: str, summary: str) -> Plan:
    async def run() -> object:
        await call.hs(f"power.{operation}")
        return {"requested": operation, "note": "It starts in a second. An app with unsaved work can stop it."}

    warnings = ["Apps will quit, and the gateway stays down until you log in again."]
    return Plan(summary, {}, run, undo=None, warnings=warnings, cuts_link=True)


async def _hold(call: Call, operation: str, seconds: float | None = None) -> dict[str, Any]:
    state: dict[str, Any] = await call.hs(f"power.{operation}", seconds=seconds)
    if "ends" in state:
        state["ends"] = clock.iso(state["ends"])
    return state
