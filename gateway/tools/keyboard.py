"""Keystrokes, and Caps Lock. Keys go to the app and window that the owner approved, or nowhere."""

import re
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from gateway.agents import Tier
from gateway.credentials import redact
from gateway.errors import CallError
from gateway.tools import clipboard
from gateway.tools.action import Lower, Tool, single
from gateway.tools.call import Call
from gateway.tools.desktop import AppName, Window, app_subject, find_app, identity, refuse_hidden
from gateway.tools.plan import Plan

_SPELLINGS = {"cmd": "command ⌘ meta", "ctrl": "control ⌃", "alt": "option opt ⌥", "shift": "⇧", "fn": "function"}
_MODIFIERS = {word: name for name, others in _SPELLINGS.items() for word in (name, *others.split())}
_KEYS = {
    "enter": "return",
    "esc": "escape",
    "backspace": "delete",
    "spacebar": "space",
    "minus": "-",
    "comma": ",",
    "period": ".",
    **{f"arrow{side}": side for side in ("left", "right", "up", "down")},
    **{f"{side}arrow": side for side in ("left", "right", "up", "down")},
}
_CHORDS = {
    "cmd+c": "copy",
    "cmd+v": "paste",
    "cmd+z": "undo",
    "cmd+shift+z": "redo",
    "cmd+s": "save",
    "cmd+a": "select_all",
}
_TYPED_KEYS = {"\n": "return", "\t": "tab"}

tool = Tool("apple_keyboard", "Keys go to `app`, by default the one now in front.")


@single(Tier.CONTROL, lower=Lower(Tier.OBSERVE, without=("enabled",)))
async def hs_caps_lock(call: Call, enabled: bool | None = None) -> object:
    """Read or set Caps Lock."""
    return await call.hs("keyboard.capsLock", enabled=enabled)


@tool.action(Tier.UNSAFE)
async def type_text(
    call: Call,
    text: Annotated[str, Field(min_length=1, max_length=10_000)],
    app: AppName | None = None,
    window: Window = None,
) -> Plan:
    """Type text.

    As for every keyboard action, the app and its window are fixed when you ask, and brought back to the front after
    approval. Nothing is sent if that fails, or to the gateway's own pages. macOS does not tell what the app made of the
    keys. A line break presses Return and a tab presses Tab. Typing stops if the window loses the focus.
    """
    text = re.sub(r"\r\n?", "\n", text)
    if re.search(r"[\x00-\x08\x0b-\x1f\x7f]", text):
        raise CallError("invalid_arguments", "The text holds a control character.", "Use press_key for such keys.")
    steps = [
        {"from": run.start()}
        | ({"key": _TYPED_KEYS[run[0]], "modifiers": []} if run[0] in _TYPED_KEYS else {"text": run[0]})
        for run in re.finditer(r"[\n\t]|[^\n\t]{1,40}", text)
    ]
    if len(steps) > 1000:
        raise CallError("invalid_arguments", "The text has too many lines and tabs to type.", "Send it in parts.")
    return await _plan(call, app, window, "Type text into an app.", {"Text": text}, steps)


@tool.action(Tier.UNSAFE)
async def press_key(
    call: Call,
    combo: Annotated[str, Field(min_length=1, max_length=60)],
    app: AppName | None = None,
    window: Window = None,
) -> Plan:
    """Press a key, as cmd+shift+t.

    Modifiers are cmd, ctrl, alt, shift and fn. A key is a character, or a name such as return, escape, tab, space,
    delete, left, pageup or f5.
    """
    return await _press(call, combo, app, window)


def _chord(name: str, combo: str) -> None:
    async def press(call: Call, app: AppName | None = None, window: Window = None) -> Plan:
        return await _press(call, combo, app, window)

    press.__doc__ = f"Press {combo}."
    tool.action(Tier.UNSAFE, name=name, effects=[f"press {combo}"])(press)


for _combo, _name in _CHORDS.items():
    _chord(_name, _combo)


async def _press(call: Call, combo: str, app: str | None, window: int | None) -> Plan:
    modifiers, key = _parse(combo)
    facts, version = {"Keys": "+".join([*modifiers, key])}, None
    if key == "v" and "cmd" in modifiers:
        held = await clipboard.read(call)
        version = held["version"]
        # A dry run shows facts to the agent, which may not be one that can read the clipboard.
        if Tier.CAPTURE in call.agent.grant.tiers and "text" in held and not held["partial"]:
            facts["Clipboard"] = redact(held["text"].encode()).decode()
    step = {"key": key, "modifiers": modifiers, "clipboard": version}
    plan = await _plan(call, app, window, "Press keys in an app.", facts, [step])
    plan.state, plan.effects = [plan.state, version], [f"press {facts['Keys']}"]
    return plan


def _parse(combo: str) -> tuple[list[str], str]:
    rest, held = combo.strip().lower(), set()
    while (match := re.match(r"([⌘⌃⌥⇧])\s*(?:\+\s*(?=.))?|([a-z]+)\s*[+\- ]\s*(?=.)", rest)) and (
        modifier := _MODIFIERS.get(match[1] or match[2])
    ):
        held.add(modifier)
        rest = rest[match.end() :]
    key = re.sub(r"(?<=\w)[ _](?=\w)", "", rest)
    if key in ("+", "plus"):
        held.add("shift")
        key = "="
    if not re.fullmatch(r"\S|[a-z]+\d{0,2}|pad\S", key) or key in _MODIFIERS:
        raise CallError("invalid_arguments", "A combo is any modifiers and then one key.", "Write it as cmd+shift+t.")
    return [name for name in _SPELLINGS if name in held], _KEYS.get(key, key)


async def _plan(
    call: Call, name: str | None, id: int | None, summary: str, facts: dict[str, str], steps: list[dict[str, Any]]
) -> Plan:
    if name is None and id is not None:
        name = str((await call.hs("windows.get", id=id)).get("pid"))
    app = await find_app(call, name)
    window = await call.hs("keyboard.target", pid=app["pid"], id=id, key=steps[0].get("key"))
    if window.get("pid", app["pid"]) != app["pid"]:
        raise CallError("invalid_arguments", "That window belongs to another app.", "Leave out app or windowId.")
    refuse_hidden(call, window["addresses"], window.get("title", ""))
    return Plan(
        summary,
        {"App": identity(app), "Window": window.get("title", "None"), **facts},
        partial(
            call.hs, "keyboard.send", pid=app["pid"], id=window.get("id"), steps=steps, deadline=10 + len(steps) / 10
        ),
        undo=None,
        pin={"app": str(app["pid"]), "windowId": window.get("id")},
        state=[window.get("id"), window["addresses"]],
        subjects=[app_subject(app)],
    )
