"""Alerts and notifications. Each is headed by its agent's name, so that none can pose as the gateway."""

import textwrap
import unicodedata
from itertools import groupby, islice
from typing import Annotated

from pydantic import Field

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.text import pieces
from gateway.tools.action import Tool, single
from gateway.tools.call import Call

Title = Annotated[str, Field(min_length=1, max_length=120)]
Body = Annotated[str, Field(max_length=500)]

SOUNDS = "default Basso Blow Bottle Frog Funk Glass Hero Morse Ping Pop Purr Sosumi Submarine Tink"

notification = Tool("apple_notification")


@single(Tier.CONTROL, effects=["alert"])
async def hs_notify(
    call: Call,
    text: Annotated[str, Field(min_length=1, max_length=200)],
    seconds: Annotated[float, Field(ge=0.5, le=10)] = 2,
) -> object:
    """Flash text on the screen.

    It appears in quotation marks under the agent's name, without line breaks or invisible characters.
    """
    lines = [_heading(call), *textwrap.wrap(f"“{_needed('text', text)}”", 44)]
    return await call.hs("notices.alert", text="\n".join(lines), seconds=seconds)


@single(Tier.CONTROL, effects=["notification"])
async def hs_notification(
    call: Call, title: Title, text: Body = "", seconds: Annotated[int, Field(alias="withdrawAfter", ge=0, le=600)] = 0
) -> object:
    """Post a notification.

    The agent's name is its heading, and `title` comes below that. It stays in Notification Center unless
    `withdrawAfter` gives a number of seconds. `presented` is false when macOS kept it off the screen, as in a Focus.
    """
    return await _post(call, title, text, seconds, None)


@notification.action(Tier.CONTROL, effects=["notification"])
async def send(
    call: Call, title: Title, message: Body = "", sound: Annotated[str, Field(max_length=40)] = ""
) -> object:
    """Post a notification.

    The agent's name is its heading. `sound` is `default` or a system sound, such as Glass or Ping.
    """
    known = {name.lower(): name for name in SOUNDS.split()}
    if sound and sound.lower() not in known:
        raise CallError("invalid_arguments", "There is no such sound.", f"Use one of: {', '.join(known.values())}.")
    return await _post(call, title, message, 0, known.get(sound.lower()))


async def _post(call: Call, title: str, text: str, seconds: int, sound: str | None) -> object:
    words = {"title": _heading(call), "subtitle": _needed("title", title), "text": _plain(text)}
    return await call.hs("notices.banner", deadline=5, withdrawAfter=seconds, sound=sound, **words)


def _heading(call: Call) -> str:
    return f"Agent {call.agent.name} says:"


def _needed(name: str, text: str) -> str:
    if not (plain := _plain(text)):
        raise CallError("invalid_arguments", f"{name} has nothing visible in it.", "")
    return plain


def _plain(text: str) -> str:
    """One line, with nothing that turns text around, and no pile of accents tall enough to cover the heading."""
    seen = "".join(piece for piece, unseen in pieces(" ".join(text.split())) if not unseen)
    runs = groupby(seen, lambda character: unicodedata.category(character) in ("Mn", "Me"))
    return "".join("".join(islice(run, 3 if marks else None)) for marks, run in runs).strip()
