"""The keyboard's playback keys, which reach whichever app is playing."""

from typing import Literal

from gateway.agents import Tier
from gateway.tools.action import single
from gateway.tools.call import Call
from gateway.tools.plan import Plan

MediaKey = Literal["playpause", "next", "previous", "fast", "rewind"]
_VERBS = {"playpause": ("play", "pause"), "next": ("next",), "previous": ("prev",)}


@single(Tier.CONTROL, crosses=["app"])
async def hs_media_control(call: Call, action: MediaKey) -> Plan:
    """Press a playback key.

    macOS chooses the app that gets it, and does not say whether one did.
    """

    async def run() -> object:
        await call.hs("keys.media", key="PLAY" if action == "playpause" else action.upper())
        return {"pressed": action}

    effects = [f"{player}_{verb}" for player in ("music", "spotify") for verb in _VERBS.get(action, ())]
    return Plan("Press a playback key.", {"Key": action}, run, undo="Press its opposite.", effects=effects)
