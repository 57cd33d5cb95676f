"""Apple Maps, which takes URLs and cannot be scripted."""

from urllib.parse import quote, urlencode

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.action import Tool
from gateway.tools.arguments import Name
from gateway.tools.call import Call

tool = Tool("apple_maps", "Shown on the Mac; no data comes back.", app="Maps")


@tool.action(Tier.CONTROL)
async def open_(call: Call, query: Name) -> object:
    """Show a place.

    Maps tells no other program what it found, so the result says only what it was handed.
    """
    return await _show(call, q=query)


@tool.action(Tier.CONTROL)
async def directions(call: Call, from_: Name, to: Name) -> object:
    """Show a route.

    Maps tells no other program what it found, so the result says only what it was handed.
    """
    return await _show(call, saddr=from_, daddr=to)


async def _show(call: Call, **places: str) -> object:
    places = {name: place.strip() for name, place in places.items()}
    if not all(places.values()):
        raise CallError("invalid_arguments", "A place is blank.", "")
    url = f"maps://?{urlencode(places, quote_via=quote)}"
    (await call.command("/usr/bin/open", url)).check()
    return {"opened": url}
