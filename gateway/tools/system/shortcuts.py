"""The owner's shortcuts, and Focus, which macOS lets nothing but a shortcut change.

They go through Shortcuts Events, because hs.shortcuts would block Hammerspoon for as long as one runs.
"""

import unicodedata
from typing import Any

from gateway.agents import PLACES, Tier
from gateway.errors import CallError
from gateway.rules import Subject
from gateway.tools.action import single
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.lists import Cursor, fold, page
from gateway.tools.plan import Plan
from gateway.tools.system import tool
from gateway.workers.applescript import application

SHORTCUTS = application("Shortcuts Events", "com.apple.shortcuts.events").every("shortcut")
FOCUS = {"dnd_on": "Gateway Focus On", "dnd_off": "Gateway Focus Off"}
PAGE = 200
MAX_OUTPUT = 100_000


@tool.action(Tier.READ, effects=["list_shortcuts"], apps=["Shortcuts"])
async def list_shortcuts(call: Call, cursor: Cursor | None = None) -> object:
    """List them."""
    shortcuts = sorted(await _all(call), key=lambda each: fold(each["name"]))
    return page(shortcuts, PAGE, cursor, lambda it: {"id": it["id"], "name": it["name"], "steps": it["action count"]})


@tool.action(Tier.PROTECTED, effects=["run_shortcut"], crosses=PLACES)
async def run_shortcut(call: Call, name: Name) -> Plan:
    """Run one.

    `name` is its exact name or its id. It has two minutes to finish. The text that it gives back needs `read`.
    """
    shortcuts = await _all(call)
    shortcut = next((each for each in shortcuts if each["id"] == name), None) or _named(shortcuts, name)
    if shortcut is None:
        raise CallError("not_found", "No shortcut has exactly that name.", "Give the whole name, in its letter case.")

    async def run() -> object:
        output = await _run(call, shortcut)
        if not call.may_read:
            return {"ran": shortcut["id"]}
        parts = output if isinstance(output, list) else [output]
        text = "\n".join(str(part) for part in parts if isinstance(part, str | int | float))
        return {"ran": shortcut["id"], "output": text[:MAX_OUTPUT], "partial": len(text) > MAX_OUTPUT}

    has_namesake = sum(each["name"] == shortcut["name"] for each in shortcuts) > 1
    return Plan(
        "Run a shortcut.",
        {"Shortcut": shortcut["name"], "Steps": str(shortcut["action count"])},
        run,
        undo=None,
        pin={"name": shortcut["id"]},
        subjects=[Subject("shortcut", shortcut["id" if has_namesake else "name"])],
        warnings=["It does whatever its steps say, and the gateway cannot see them."],
        effects=[effect for effect, fixed in FOCUS.items() if fixed == shortcut["name"]],
    )


@single(Tier.READ, effects=["list_shortcuts"], apps=["Shortcuts"])
async def hs_list_shortcuts(call: Call, cursor: Cursor | None = None) -> object:
    """List shortcuts."""
    return await list_shortcuts(call, cursor)


@single(Tier.PROTECTED, effects=["run_shortcut"], crosses=PLACES)
async def hs_run_shortcut(call: Call, name: Name) -> Plan:
    """Run a shortcut by exact name.

    The same as `apple_system.run_shortcut`.
    """
    return await run_shortcut(call, name)


@tool.action(Tier.CONTROL, effects=["dnd_on"])
async def dnd_on(call: Call) -> object:
    """Do Not Disturb on.

    It runs the owner's shortcut "Gateway Focus On", which must have one step, Set Focus. macOS does not let the Focus
    be read back.
    """
    return await _focus(call, FOCUS["dnd_on"])


@tool.action(Tier.CONTROL, effects=["dnd_off"])
async def dnd_off(call: Call) -> object:
    """And off.

    As `dnd_on`, with the shortcut "Gateway Focus Off".
    """
    return await _focus(call, FOCUS["dnd_off"])


async def _focus(call: Call, name: str) -> object:
    shortcut = _named(await _all(call), name)
    hint = f'Ask the owner to make one shortcut named "{name}" in the Shortcuts app, with the single step Set Focus.'
    if shortcut is None:
        raise CallError("not_found", "macOS changes Focus only through a shortcut, and this Mac lacks it.", hint)
    # This runs without approval, and a second step could run any other shortcut.
    if shortcut["action count"] != 1:
        raise CallError("conflict", f'"{name}" does not have exactly one step, so it was not run.', hint)
    await _run(call, shortcut)
    return {"ran": name}


def _named(shortcuts: list[dict[str, Any]], name: str) -> dict[str, Any] | None:
    wanted = unicodedata.normalize("NFC", name)
    matches = [each for each in shortcuts if unicodedata.normalize("NFC", each["name"]) == wanted]
    if len(matches) > 1:
        raise CallError("ambiguous", "More than one shortcut has that name.", "Use an id, or have one renamed.")
    return matches[0] if matches else None


async def _all(call: Call) -> list[dict[str, Any]]:
    return list(await call.send(SHORTCUTS.read("name", "action count")))


async def _run(call: Call, shortcut: dict[str, Any]) -> object:
    return await call.send(SHORTCUTS.by_id(shortcut["id"]).do("run"), deadline=120)
