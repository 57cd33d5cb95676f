"""`hs_settings`: a few values that each agent keeps for itself, in Hammerspoon's preferences."""

from functools import partial
from typing import Annotated, Literal

import orjson
from pydantic import Field

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.action import single
from gateway.tools.call import Call

MAX_VALUE = 4096


@single(Tier.CONTROL)
async def hs_settings(
    call: Call,
    action: Literal["get", "set", "delete", "list"],
    key: Annotated[str, Field(min_length=1, max_length=120)] | None = None,
    value: str | bool | int | float | None = None,
) -> object:
    """Keep small values of your own.

    An agent can keep 100 values of 4,096 bytes each, and 64 kB in all. No other agent sees them.
    """
    if (key is None) != (action == "list") or (value is None) == (action == "set"):
        raise CallError("invalid_arguments", "Every action but list takes a key, and only set takes a value.", "")
    # Hammerspoon's preferences outlive the gateway's database, whose ids would start again.
    ask = partial(call.hs, f"settings.{action}", agent=f"{call.agent.id}-{call.agent.created_at:.0f}", key=key)
    if action == "list":
        return {"keys": sorted(await ask())}
    if action == "get":
        return {"key": key, "value": orjson.loads(await ask())}
    if action == "delete":
        await ask()
        return {"deleted": key}
    # As JSON text, a value keeps its type and every character through Lua and a property list.
    text = orjson.dumps(value)
    if len(text) > MAX_VALUE:
        raise CallError("invalid_arguments", f"A value is limited to {MAX_VALUE:,} bytes.", "Shorten it.")
    await ask(text=text.decode())
    return {"key": key, "value": value}
