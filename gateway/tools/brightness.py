"""The main display's backlight. `hs_brightness` and `apple_brightness` are two names for one implementation."""

from gateway.agents import Tier
from gateway.tools.action import Effect, Lower, Tool, single
from gateway.tools.audio import Percent
from gateway.tools.call import Call

NOTCH = 100 / 16

tool = Tool("apple_brightness")


@single(
    Tier.CONTROL,
    lower=Lower(Tier.OBSERVE, without=("level",)),
    effects=[Effect("set_brightness", lambda given: given["level"] is not None)],
)
async def hs_brightness(call: Call, level: Percent | None = None) -> object:
    """Read or set brightness.

    It is the main display's. Most monitors of other makers give macOS no such control.
    """
    return await call.hs("display.brightness", level=level)


@tool.action(Tier.CONTROL, effects=["set_brightness"])
async def up(call: Call) -> object:
    """One notch brighter."""
    return await call.hs("display.brightness", step=NOTCH)


@tool.action(Tier.CONTROL, effects=["set_brightness"])
async def down(call: Call) -> object:
    """One notch dimmer."""
    return await call.hs("display.brightness", step=-NOTCH)
