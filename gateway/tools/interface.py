"""Apps' buttons, menus and fields, through accessibility."""

from functools import partial
from typing import Annotated, Any

from pydantic import Field

from gateway.agents import CONTENT, Tier
from gateway.errors import CallError
from gateway.tools.action import single
from gateway.tools.call import Call
from gateway.tools.desktop import AppName, app_subject, find_app, identity, refuse_hidden, shows_hidden
from gateway.tools.hiding import names_hidden
from gateway.tools.lists import fold
from gateway.tools.plan import Plan

MAX_SEARCHED = 5000

Role = Annotated[str, Field(min_length=1, max_length=40)]


@single(Tier.CAPTURE, crosses=CONTENT)
async def hs_ui_inspect(
    call: Call,
    app: AppName | None = None,
    role: Role | None = None,
    contains: Annotated[str, Field(min_length=1, max_length=80)] | None = None,
    depth: Annotated[int, Field(ge=1, le=12)] = 4,
    limit: Annotated[int, Field(ge=10, le=2000)] = 200,
) -> object:
    """List an app's UI elements.

    Each has a path for `hs_ui_press`, a role, a label and actions. What a field holds is never given, and the
    gateway's own pages are left out. Without `app`, it is the one in front. `role` is such as AXButton or button, and
    `contains` is part of a label. `partial` says that the list was cut, and `deeper` that `depth` hid some elements.
    """
    found = await find_app(call, app, partly=True)
    most = MAX_SEARCHED if role or contains else limit
    tree = await call.hs("interface.inspect", pid=found["pid"], depth=depth, most=most, deadline=20)
    items, hidden = [], False
    for item in tree["elements"]:
        label = item.get("label", "")
        if item["path"].count("/") == 1:
            hidden = shows_hidden(call, item.pop("addresses", []), label)
        # Tabs and the Window and History menus repeat the titles of other pages.
        if hidden or names_hidden(label, call.settings):
            continue
        if _same_term(role, item["role"]) and fold(contains or "") in fold(label):
            items.append(item)
    cut = tree["partial"] or len(items) > limit
    return {"app": found["name"], "items": items[:limit], "partial": cut, "deeper": tree["deeper"]}


@single(Tier.UNSAFE)
async def hs_ui_press(
    call: Call,
    path: Annotated[str, Field(min_length=1, max_length=200)],
    label: Annotated[str | None, Field(alias="expectLabel", min_length=1, max_length=10_000)] = None,
    role: Annotated[Role | None, Field(alias="expectRole")] = None,
    app: AppName | None = None,
    action: Annotated[str, Field(min_length=3, max_length=40)] = "AXPress",
) -> Plan:
    """Press an inspected element.

    Give `expectLabel`, `expectRole` or both: nothing is pressed unless the element at `path` still matches. Without
    `app`, it is the one in front when you ask. The gateway's own pages are refused.
    """
    if label is None and role is None:
        raise CallError("invalid_arguments", "Give at least one of: expectLabel, expectRole.", "")
    steps = path.strip().removeprefix("/").split("/")
    if not all(step.isascii() and step.isdigit() and len(step) < 7 for step in steps):
        raise CallError("invalid_arguments", "A path looks like /1/3/2.", "Take one from hs_ui_inspect.")
    found = await find_app(call, app, partly=True)
    where: dict[str, Any] = {"pid": found["pid"], "path": [int(step) for step in steps]}
    seen = await call.hs("interface.find", **where)
    refuse_hidden(call, seen["addresses"], f"{seen.get('window', '')} {seen.get('label', '')}")
    if not _same_term(role, seen["role"]) or (label is not None and fold(label) != fold(seen.get("label", ""))):
        raise CallError("conflict", "The element at that path is not the expected one.", "Inspect the app again.")
    if not seen["enabled"]:
        raise CallError("conflict", "The element is disabled.", "The app must enable it first.")
    if not (offered := next((each for each in seen["actions"] if _same_term(action, each)), None)):
        raise CallError("invalid_arguments", "The element does not offer that action.", "Inspect it for its actions.")
    facts = {
        "App": identity(found),
        "Window": seen.get("window", "None"),
        "Element": seen["role"],
        "Label": seen.get("label", "It has none."),
        "Action": offered,
    }
    run = partial(call.hs, "interface.press", seen=seen, action=offered, deadline=20, **where)
    return Plan(
        "Operate a control in an app.",
        facts,
        run,
        undo=None,
        pin={"app": str(found["pid"])},
        state=seen,
        subjects=[app_subject(found)],
    )


def _same_term(wanted: str | None, term: str) -> bool:
    return wanted is None or wanted.lower().removeprefix("ax") == term.lower().removeprefix("ax")
