"""Listing and placing windows."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from gateway.agents import Tier
from gateway.tools.action import single
from gateway.tools.call import Call
from gateway.tools.lists import Cursor, Limit, fold, page

WindowId = Annotated[int, Field(ge=0, lt=2**32)]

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


@single(Tier.OBSERVE, effects=["list_windows"])
async def hs_list_windows(
    call: Call,
    app: Annotated[str, Field(min_length=1, max_length=100)] | None = None,
    limit: Limit = 100,
    cursor: Cursor | None = None,
) -> object:
    """List windows with id, app and bounds.

    `app` is part of an app's name. Titles are given only to an agent that holds `read`.
    """
    windows = [each for each in await call.hs("windows.list") if fold(app or "") in fold(each.get("app", ""))]
    return page(windows, limit, cursor, lambda window: _shown(call, window))


@single(Tier.CONTROL, effects=["place_window"])
async def hs_window_layout(
    call: Call,
    preset: Preset,
    window: Annotated[WindowId | None, Field(alias="windowId")] = None,
    screen: Annotated[int | None, Field(alias="screenIndex", ge=0, le=64)] = None,
) -> object:
    """Tile a window, by default the focused one.

    It stays on its screen unless `screenIndex`, counted from 0, names another.
    """
    return _shown(call, await call.hs("windows.layout", id=window, screen=screen, edges=_EDGES[preset]))


def _shown(call: Call, window: dict[str, Any]) -> dict[str, Any]:
    return window if call.may_read else {key: value for key, value in window.items() if key != "title"}
