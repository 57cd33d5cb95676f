"""Pictures of a screen, a window or a rectangle, with nobody needed at the Mac."""

import asyncio
import base64
from functools import partial
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import Field

from gateway.agents import CONTENT, PLACES, Tier
from gateway.credentials import new_id
from gateway.errors import CallError
from gateway.tools.action import Tool
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.clipboard import WRITES
from gateway.tools.desktop import Extent, Position, ScreenIndex, Window, app_subject, find_window, refuse_hidden
from gateway.tools.files import guarded
from gateway.tools.finder.trash import CREATED, remember_created
from gateway.tools.paths import Destination
from gateway.tools.plan import Picture, Plan

MAX_PICTURE = 699_000
"""As base64, since clients limit the size of a whole result."""
MAX_FILE = 30_000_000

Side = Annotated[int, Field(alias="maxSize", ge=100, le=4000)]

_SIDE = 1568
_TYPES = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_LOOKS = ["screenshot"]

tool = Tool("apple_screenshot", "Returns an image. `path` also saves it.")


@tool.action(Tier.CAPTURE, effects=_LOOKS, crosses=PLACES)
async def full(call: Call, path: Name | None = None, screen: ScreenIndex = None, side: Side = _SIDE) -> Plan:
    """Capture a screen.

    It is the primary one unless `screenIndex` names another. Every screenshot comes as a JPEG under 700 kB, with no
    side longer than `maxSize` pixels, and `bounds` gives what it shows in screen positions. `path` is a new file,
    ending in .png or .jpg, which gets the picture at full size.
    """
    return await _plan(call, f"screen {screen or 0}", {"screen": screen or 0}, path, side)


@tool.action(Tier.CAPTURE, effects=_LOOKS, crosses=PLACES)
async def timed(
    call: Call,
    seconds: Annotated[float, Field(ge=0, le=30)] = 5,
    path: Name | None = None,
    screen: ScreenIndex = None,
    side: Side = _SIDE,
) -> Plan:
    """Capture it after a wait."""
    what = f"screen {screen or 0}, after {seconds:g} seconds"
    return await _plan(call, what, {"screen": screen or 0}, path, side, wait=seconds)


@tool.action(Tier.CAPTURE, effects=[*_LOOKS, WRITES], crosses=PLACES)
async def clipboard(call: Call, screen: ScreenIndex = None, side: Side = _SIDE) -> Plan:
    """Capture it to the clipboard."""
    what = f"screen {screen or 0}, and put it on the clipboard"
    return await _plan(call, what, {"screen": screen or 0, "hold": new_id("picture")}, None, side)


@tool.action(Tier.CAPTURE, effects=_LOOKS, crosses=PLACES)
async def area(
    call: Call,
    x: Position | None = None,
    y: Position | None = None,
    width: Extent | None = None,
    height: Extent | None = None,
    path: Name | None = None,
    side: Side = _SIDE,
) -> Plan:
    """Capture a rectangle.

    Give all of `x`, `y`, `width` and `height`, in the positions of `hs_screens`. The rectangle is cut to the screen
    that shows most of it.
    """
    if x is None or y is None or width is None or height is None:
        raise CallError("invalid_arguments", "Give x, y, width and height. Nobody is asked to drag out an area.", "")
    what = f"the area of {width:g} by {height:g} at {x:g}, {y:g}"
    return await _plan(call, what, {"area": {"x": x, "y": y, "w": width, "h": height}}, path, side)


@tool.action(Tier.CAPTURE, effects=_LOOKS, crosses=CONTENT)
async def window(call: Call, window: Window = None, path: Name | None = None, side: Side = _SIDE) -> Plan:
    """Capture a window.

    Without `windowId` it is the focused one. It may be covered by others. The gateway's own pages are refused.
    """
    found = await call.hs("windows.page", id=(await find_window(call, window))["id"] if call.limited("app") else window)
    refuse_hidden(call, found["addresses"], found.get("title", ""))
    plan = await _plan(call, f"window {found['id']}", {"window": found["id"]}, path, side)
    plan.facts, plan.pin = {"App": found.get("app", ""), **plan.facts}, {"windowId": found["id"]}
    plan.subjects = [app_subject(found), *plan.subjects]
    return plan


async def _plan(call: Call, what: str, target: dict[str, Any], path: str | None, side: int, wait: float = 0) -> Plan:
    forms: list[dict[str, object]] = [{"type": "JPEG", "side": side, "most": MAX_PICTURE}]
    place = None
    if path is not None:
        if not (kind := _TYPES.get(PurePath(path).suffix.lower())):
            message = "The path must name a file that ends in .png or .jpg."
            raise CallError("invalid_arguments", message, "Give one such as ~/Desktop/Screenshot.png.")
        place = await guarded(call, lambda guard: guard.new(path))
        forms.append({"type": kind, "most": MAX_FILE})

    async def run() -> Picture:
        await asyncio.sleep(wait)
        call.may_capture()
        taken = await call.hs("screenshots.take", forms=forms, deadline=20, **target)
        call.may_capture()
        picture = taken["images"][0]
        details = {"width": picture["width"], "height": picture["height"], "bounds": taken["bounds"]}
        if place:
            await call.files(partial(_save, place, taken["images"][1]["data"]))
            await remember_created(call, place)
            details["path"] = place.shown
        if "hold" in target:
            await call.hs("screenshots.copy", ticket=target["hold"])
            details["clipboard"] = True
        return Picture(base64.b64decode(picture["data"]), "image/jpeg", details)

    summary = f"Take a screenshot of {what}."
    if place is None:
        return Plan(summary, {}, run, undo=None)
    undo = f"{CREATED} The agent keeps the picture."
    return Plan(summary, {"Saved as": place.shown}, run, undo=undo, subjects=[place.subject])


def _save(place: Destination, data: str) -> None:
    with place.create() as file:
        file.write(base64.b64decode(data))
