"""Taking back changes to where windows are."""

from typing import Any

from gateway.errors import CallError
from gateway.tools.action import Tool
from gateway.tools.call import Call
from gateway.tools.desktop import app_subject, find_window
from gateway.tools.plan import Plan

Layout = dict[str, Any]

tool = Tool("apple_windows", "Without windowId, the focused window.")

_BOUNDS = ("x", "y", "width", "height")
_KEPT = ("id", "pid", "app", "minimized", "fullScreen", *_BOUNDS)
_LOST = "Which window is in front is not restored."


def remember_layout(call: Call, before: list[Layout], after: list[Layout]) -> None:
    """Keeps the windows that differ, without their titles."""
    now = {window.get("id"): window for window in after}
    moved = [(old, new) for old in before if (new := now.get(old["id"])) and not _same(old, new)]
    if moved:
        changes = [[{name: window.get(name) for name in _KEPT} for window in pair] for pair in moved]
        which = f"{len(moved)} windows" if moved[1:] else f"a window of {moved[0][0].get('app', 'an app')}"
        call.remember(f"Put {which} back. {_LOST}", restore, changes=changes)


@tool.inverse(like="resize")
async def restore(call: Call, changes: list[tuple[Layout, Layout]]) -> Plan:
    for _, left in changes:
        try:
            now = await find_window(call, left["id"])
        except CallError as error:
            raise CallError("conflict", "The window is gone.", "") if error.code == "not_found" else error from None
        if not _same(now, left):
            raise CallError("conflict", "The window has been moved or changed since.", "Place it by hand.")

    async def run() -> object:
        for was, left in changes:
            if was["fullScreen"] != left["fullScreen"]:
                await call.hs("windows.fullScreen", id=was["id"], on=was["fullScreen"])
            elif was["minimized"] != left["minimized"]:
                await call.hs("windows.minimize" if was["minimized"] else "windows.focus", id=was["id"])
            else:
                await call.hs("windows.move", id=was["id"], **{name: was[name] for name in _BOUNDS})
        return {"restored": [was["id"] for was, _ in changes]}

    return Plan(
        "Put windows back as they were.",
        {"Windows": "\n".join(f"{was['app']}, window {was['id']}" for was, _ in changes)},
        run,
        undo="Place them again.",
        warnings=[_LOST],
        subjects=[app_subject(was) for was, _ in changes],
        effects=["minimize" for was, left in changes if was["minimized"] and not left["minimized"]],
    )


def _same(one: Layout, other: Layout) -> bool:
    if any(one.get(name) != other.get(name) for name in ("pid", "minimized", "fullScreen")):
        return False
    # A window's bounds are still settling when it reports that it is in full screen.
    return one["fullScreen"] or all(abs(one[name] - other[name]) <= 1 for name in _BOUNDS)
