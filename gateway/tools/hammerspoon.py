"""Hammerspoon itself."""

from typing import Annotated

from pydantic import Field

from gateway.agents import PLACES, Tier
from gateway.errors import CallError
from gateway.tools.action import single
from gateway.tools.call import Call
from gateway.tools.plan import Plan

RELOAD_SECONDS: float = 20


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


@single(Tier.READ, crosses=PLACES)
async def hs_console_tail(call: Call, lines: Annotated[int, Field(ge=1, le=500)] = 50) -> object:
    """Read Hammerspoon's console.

    The newest line comes last. Empty lines are left out.
    """
    return await call.hs("hammerspoon.console", lines=lines)


@single(Tier.PROTECTED, apps=["Hammerspoon"])
async def hs_reload_config(call: Call) -> Plan:
    """Reload Hammerspoon's init.lua.

    It waits for the Spoon's return, and fails if the configuration raised an error. One that does not compile is not
    loaded at all. `loaded` is null if the configuration keeps Hammerspoon from reporting to its console.
    """

    async def run() -> object:
        before = await call.hs("hammerspoon.reload")
        await call.mac.hammerspoon.disconnected(5)
        if not await call.mac.hammerspoon.connected(RELOAD_SECONDS):
            message = "Hammerspoon reloaded and has not connected again. init.lua may fail before it starts the Spoon."
            raise CallError("failed", message, "Ask the owner to look at Hammerspoon's console.")
        after = await call.hs("hammerspoon.loaded")
        if after["life"] == before:
            raise CallError("failed", "Hammerspoon did not reload.", "Ask the owner to choose Reload Config.")
        if "error" in after:
            message = "Hammerspoon reloaded, and init.lua stopped at an error."
            raise CallError("failed", message, "hs_console_tail shows it.", private=after["error"])
        return {"reloaded": True, "loaded": after.get("done")}

    warnings = ["It runs init.lua as it then is, and ends the gateway's speech and its hold on sleep."]
    return Plan("Reload Hammerspoon's configuration.", {}, run, undo=None, warnings=warnings, cuts_link=True)
