"""Speaking aloud. `hs_speak`, `hs_list_voices` and `apple_tts` share one implementation."""

import re
from operator import itemgetter
from typing import Annotated

from pydantic import Field

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.action import Tool, single
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.lists import pick
from gateway.workers.commands import Flag

Words = Annotated[str, Field(min_length=1, max_length=10_000)]
Rate = Annotated[float, Field(ge=50, le=500)]

tool = Tool("apple_tts")


@tool.action(Tier.CONTROL, effects=["speak"])
async def say(call: Call, text: Words, voice: Name | None = None, rate: Rate | None = None) -> object:
    """Speak aloud.

    It answers at once, and waits its turn behind the gateway's earlier speech. `rate` is in words a minute. Commands
    to the synthesiser, in double square brackets, are not obeyed.
    """
    if not text.strip():
        raise CallError("invalid_arguments", "The text has nothing to say.", "")
    if voice is not None:
        name = itemgetter("name")
        voice = name(pick(call, "voice", voice, await _voices(call), name, name, private=False))
    plain = re.sub(r"\[(?=\[)", "[ ", text.replace("\0", " "))
    return await call.hs("speech.say", text=plain, voice=voice, rate=rate and round(rate))


@tool.action(Tier.OBSERVE, effects=["list_voices"])
async def list_voices(call: Call) -> object:
    """List voices."""
    return {"voices": await _voices(call)}


@tool.action(Tier.CONTROL)
async def stop(call: Call) -> object:
    """Stop the gateway's speech.

    What waits to be spoken is dropped. Other programs' speech goes on.
    """
    return await call.hs("speech.stop")


@single(Tier.CONTROL, effects=["speak"])
async def hs_speak(call: Call, text: Words, voice: Name | None = None, rate: Rate | None = None) -> object:
    """Speak aloud.

    The same as `apple_tts.say`.
    """
    return await say(call, text, voice, rate)


@single(Tier.OBSERVE, effects=["list_voices"])
async def hs_list_voices(call: Call) -> object:
    """List voices."""
    return await list_voices(call)


def parse_voices(printed: str) -> list[dict[str, str]]:
    found = re.findall(r"^(\S.*?) +([a-z]{2,3}[_-][\w-]+) +#", printed, re.MULTILINE)
    return [{"name": name, "language": language} for name, language in dict.fromkeys(found)]


async def _voices(call: Call) -> list[dict[str, str]]:
    if voices := parse_voices((await call.command("/usr/bin/say", Flag("-v"), "?")).text()):
        return voices
    raise CallError("failed", "macOS listed no voices in a form that the gateway knows.", "Leave `voice` out.")
