"""The clipboard."""

from functools import partial
from typing import Any

from gateway.agents import PLACES, Tier
from gateway.errors import CallError
from gateway.tools.action import Tool
from gateway.tools.arguments import Text
from gateway.tools.call import Call
from gateway.tools.plan import Plan

MAX_CHARACTERS = 200_000
WRITES = "set_clipboard"

tool = Tool("apple_clipboard")


@tool.action(Tier.CAPTURE, crosses=PLACES)
async def get(call: Call) -> object:
    """Read its text.

    `text` is null when it holds none, and `types` says what it does hold. Text is cut after 200,000 characters, and is
    then `partial`. What a password manager has marked as concealed or transient is refused.
    """
    held = await read(call)
    return {"text": held.get("text"), "partial": held["partial"], "types": held["types"]}


@tool.action(Tier.WRITE, effects=[WRITES])
async def set_(call: Call, text: Text) -> Plan:
    """Replace it with text."""
    if "\0" in text:
        raise CallError("invalid_arguments", "The text holds a NUL, at which it would be cut off.", "Remove it.")
    return Plan(
        "Replace what is on the clipboard.", {"Text": text}, partial(call.hs, "clipboard.set", text=text), undo=None
    )


@tool.action(Tier.WRITE, effects=[WRITES])
async def clear(call: Call) -> Plan:
    """Empty it."""
    return Plan("Empty the clipboard.", {}, partial(call.hs, "clipboard.clear"), undo=None)


async def read(call: Call) -> dict[str, Any]:
    held: dict[str, Any] = await call.hs("clipboard.get", most=MAX_CHARACTERS)
    return held
