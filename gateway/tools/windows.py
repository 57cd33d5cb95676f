"""Windows and screens. Hammerspoon's tools and `apple_windows` are names for one implementation."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools import apps
from gateway.tools.action import single
from gateway.tools.call import Call
from gateway.tools.desktop import (
    AppName,
    Extent,
    Position,
    ScreenIndex,
    Window,
    WindowId,
    app_subject,
    cuts_link,
    find_app,
    find_window,
    reachable,
    sees_titles,
    shown,
)
from gateway.tools.layout import remember_layout, tool
from gateway.tools.lists import Cursor, Limit, exactly_one, fold, page, pick
from gateway.tools.plan import Plan

_EDGES = {
    "left-half": (0, 0, 1 / 2, 1),
    "right-half": (1 / 2, 0, 1, 1),
    "top-half": (0, 0, 1, 1 / 2),
    "bottom-half": (0, 1 / 2, 1, 1),
    "maximize": (0, 0, 1, 1),
    "center": (1 / 8, 1 / 8, 7 / 8, 7 / 8),
    "thirds-left": (0, 0, 1 / 3, 1),
    "thirds-center": (1 / 3, 0, 2 / 3, 1),
    "thirds-right": (2 / 3, 0, 1, 1),
    "two-thirds-left": (0, 0, 2 / 3, 1),
    "two-thirds-right": (1 / 3, 0, 1, 1),
    "quarter-top-left": (0, 0, 1 / 2, 1 / 2),
    "quarter-top-right": (1 / 2, 0, 1, 1 / 2),
    "quarter-bottom-left": (0, 1 / 2, 1 / 2, 1),
    "quarter-bottom-right": (1 / 2, 1 / 2, 1, 1),
}
"""Left, top, right and bottom, as fractions of a screen's usable frame."""

if TYPE_CHECKING:
    Preset = str
else:
    Preset = Literal[tuple(_EDGES)]

_PLACES = ["place_window"]

tool.action(Tier.CONTROL, name="hide_app", effects=["hide_app"])(apps.hide)
tool.action(Tier.CONTROL, name="switch_to", effects=apps.OPENS)(apps.open_)


@single(Tier.OBSERVE, effects=["list_windows"])
async def hs_list_windows(
    call: Call, app: AppName | None = None, limit: Limit = 100, cursor: Cursor | None = None
) -> object:
    """List windows with id, app and bounds.

    `app` is part of an app's name. Titles are given only to an agent that holds `read`, and never those of the
    gateway's own pages or one that holds a sign-in code. macOS lists the windows of the current spaces, and those
    that are minimized or hidden. `not_responding` names any app that is hung, and whose windows are therefore missing.
    """
    found = await call.hs("windows.list")
    windows, silent = [
        [each for each in await reachable(call, found[part]) if fold(app or "") in fold(each.get("app", ""))]
        for part in ("windows", "silent")
    ]
    result = page(windows, limit, cursor, lambda window: shown(call, window))
    return result | {"partial": True, "not_responding": [each["app"] for each in silent]} if silent else result


@single(Tier.OBSERVE)
async def hs_screens(call: Call) -> object:
    """List screens and their bounds.

    `frame` leaves out the menu bar and the Dock. Positions count from the primary screen's top left corner, so a
    screen to its left or above it has negative ones.
    """
    return await call.hs("windows.screens")


@single(Tier.CONTROL, effects=["focus"])
async def hs_focus_window(
    call: Call, id: WindowId | None = None, title: Annotated[str, Field(min_length=1, max_length=200)] | None = None
) -> Plan:
    """Raise a window, by id or title.

    `title` is plain text, all or part of one window's title, and needs `read`. A minimized window is restored.
    """
    exactly_one(id=id, title=title)
    if title is not None:
        if not sees_titles(call):
            message = "Finding a window by title needs the read tier, and no limit other than to apps."
            raise CallError("not_allowed", message, "Give its id.")
        titled = [each for each in await _all(call) if shown(call, each).get("title")]
        id = pick(call, "window", title, titled, lambda each: each["title"], lambda each: each["id"])["id"]
    plan = _change(call, await find_window(call, id), "Bring a window to the front.", "focus")
    plan.pin = {"id": id, "title": None}
    return plan


@single(Tier.CONTROL, effects=_PLACES)
async def hs_move_window(
    call: Call,
    id: WindowId,
    x: Position | None = None,
    y: Position | None = None,
    width: Extent | None = None,
    height: Extent | None = None,
) -> Plan:
    """Move or resize a window.

    What is left out stays as it is. Bounds that are on no screen are refused. `exact` is false when the app rounded
    the size, as terminals do.
    """
    if x is y is width is height is None:
        raise CallError("invalid_arguments", "Give at least one of: x, y, width, height.", "")
    bounds = {"x": x, "y": y, "width": width, "height": height}
    summary = f"Move a window: {', '.join(f'{name} {value:g}' for name, value in bounds.items() if value is not None)}."
    plan = _change(call, await find_window(call, id), summary, "move", **bounds)
    plan.pin = {}
    return plan


@single(Tier.CONTROL, effects=_PLACES)
async def hs_window_layout(call: Call, preset: Preset, window: Window = None, screen: ScreenIndex = None) -> Plan:
    """Tile a window, by default the focused one.

    It stays on its screen unless `screenIndex`, counted from 0, names another.
    """
    return await _tile(call, window, preset, screen)


@tool.action(Tier.OBSERVE)
async def frontmost_app(call: Call) -> object:
    """Name the app in front."""
    return apps.public(await find_app(call, None))


@tool.action(Tier.OBSERVE, effects=["list_windows"])
async def list_windows(call: Call) -> object:
    """List the front app's.

    Titles are given only to an agent that holds `read`.
    """
    windows = (await call.hs("windows.list", pid=(await find_app(call, None))["pid"]))["windows"]
    return page(windows, len(windows), None, lambda window: shown(call, window))


@tool.action(Tier.CONTROL, effects=["minimize"])
async def minimize(call: Call, window: Window = None) -> Plan:
    """Send it to the Dock."""
    return _change(call, await find_window(call, window), "Send a window to the Dock.", "minimize")


@tool.action(Tier.CONTROL, effects=["minimize"], crosses=["app"])
async def minimize_all(call: Call) -> object:
    """Send all to the Dock.

    Dialogs, panels and full-screen windows cannot go there, and their ids are given as `skipped`.
    """
    before = await _all(call)
    try:
        return await call.hs("windows.minimizeAll", deadline=40)
    finally:
        with suppress(CallError):
            remember_layout(call, before, await _all(call))


@tool.action(Tier.CONTROL, effects=_PLACES)
async def maximize(call: Call, window: Window = None) -> Plan:
    """Fill its screen."""
    return await _tile(call, window, "maximize")


@tool.action(Tier.CONTROL, effects=_PLACES)
async def left_half(call: Call, window: Window = None) -> Plan:
    """Tile it left."""
    return await _tile(call, window, "left-half")


@tool.action(Tier.CONTROL, effects=_PLACES)
async def right_half(call: Call, window: Window = None) -> Plan:
    """Tile it right."""
    return await _tile(call, window, "right-half")


@tool.action(Tier.CONTROL, effects=_PLACES)
async def center(call: Call, window: Window = None) -> Plan:
    """Centre it, at its size."""
    return _change(call, await find_window(call, window), "Centre a window on its screen.", "center")


@tool.action(Tier.CONTROL, effects=_PLACES)
async def resize(call: Call, width: Extent, height: Extent, window: Window = None) -> Plan:
    """Set its size."""
    summary = f"Resize a window to {width:g} by {height:g}."
    return _change(call, await find_window(call, window), summary, "move", width=width, height=height)


@tool.action(Tier.CONTROL)
async def fullscreen(call: Call, window: Window = None) -> Plan:
    """Enter or leave full screen."""
    found = await find_window(call, window)
    summary = "Take a window out of full screen." if found["fullScreen"] else "Put a window in full screen."
    return _change(call, found, summary, "fullScreen", on=not found["fullScreen"])


@tool.action(Tier.PROTECTED)
async def close(call: Call, window: Window = None) -> Plan:
    """Close it.

    The window is the one that had the focus when you asked. If its app asks whether to save, the call fails.
    """
    found = await find_window(call, window)
    plan = _change(call, found, "Close a window.", "close")
    plan.facts, plan.undo = {**plan.facts, "Title": found.get("title", "One of the gateway's own pages")}, None
    plan.warnings = ["Work that is not saved may be lost."]
    if await cuts_link(call, await find_app(call, str(found.get("pid")))):
        plan.warnings = [*plan.warnings, "The gateway depends on this app, and closing the window may stop it."]
    return plan


@tool.action(Tier.CONTROL, effects=["hide_app"], crosses=["app"])
async def hide_others(call: Call, name: AppName | None = None) -> Plan:
    """Hide all but one app.

    Without `name`, the app in front stays.
    """
    app = await find_app(call, name)

    async def run() -> object:
        return await call.hs("apps.hideOthers", pid=app["pid"])

    pin = {"name": str(app["pid"])}
    return Plan(
        "Hide all apps but one.",
        {"Stays visible": app["name"]},
        run,
        undo="Open them again.",
        pin=pin,
        subjects=[app_subject(app)],
    )


async def _all(call: Call) -> list[dict[str, Any]]:
    return await reachable(call, (await call.hs("windows.list"))["windows"])


async def _tile(call: Call, id: int | None, preset: str, screen: int | None = None) -> Plan:
    summary = f"Tile a window: {preset}" + ("." if screen is None else f", on screen {screen}.")
    return _change(call, await find_window(call, id), summary, "layout", edges=_EDGES[preset], screen=screen)


def _change(call: Call, window: dict[str, Any], summary: str, operation: str, **data: Any) -> Plan:
    """The owner can have any of these wait for approval, and approving on the Mac moves the focus. Hence the pin."""

    async def run() -> object:
        try:
            after = await call.hs(f"windows.{operation}", id=window["id"], **data)
        except CallError as error:
            # An app that refuses the bounds may still have moved the window part of the way.
            if error.code == "failed":
                with suppress(CallError):
                    remember_layout(call, [window], [await find_window(call, window["id"])])
            raise
        remember_layout(call, [window], [after])
        return shown(call, after)

    facts = {"App": window.get("app", ""), "Window": str(window["id"])}
    undo = "Raise the other window again." if operation == "focus" else "Undo puts it back, unless it has been moved."
    return Plan(summary, facts, run, undo=undo, pin={"windowId": window["id"]}, subjects=[app_subject(window)])
