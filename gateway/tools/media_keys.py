"""The keyboard's playback keys, which reach whichever app is playing."""

from typing import Literal

from gateway.agents import Tier
from gateway.tools.action import single
from gateway.tools.call import Call

MediaKey = Literal["playpause", "next", "previous", "fast", "rewind"]


@single(Tier.CONTROL, crosses=["app"], effects=["media_key"])
async def hs_media_control(call: Call, action: MediaKey) -> object:
    """Press a playback key.

    macOS chooses the app that gets it, and does not say whether one did.
    """
    await press(call, action)
    return {"pressed": action}


async def press(call: Call, key: MediaKey) -> None:
    await call.hs("keys.media", key="PLAY" if key == "playpause" else key.upper())
