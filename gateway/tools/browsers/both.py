"""Declaring an action once for both browsers."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

from gateway.agents import Tier
from gateway.tools.action import Tool
from gateway.tools.browsers import chrome, safari
from gateway.tools.browsers.browser import Browser, Chrome, Safari, Tab
from gateway.tools.call import Call
from gateway.tools.plan import Plan

Handler = Callable[..., Awaitable[Any]]


def both(tier: Tier, *, resources: str | None = None, **options: Any) -> Callable[[Handler], Handler]:
    """The function takes a `Browser` in place of a `Call`. The options are those of `Tool.action`."""

    def declare(handler: Handler) -> Handler:
        def add(tool: Tool, kind: type[Browser]) -> None:
            @wraps(handler)
            async def bound(call: Call, **arguments: object) -> object:
                return await handler(kind(call), **arguments)

            resource = resources and resources + tool.name.removeprefix("apple_")
            tool.action(tier, resource=resource, **options)(bound)

        add(safari, Safari)
        add(chrome, Chrome)
        return handler

    return declare


def on_tab(tab: Tab, summary: str, run: Callable[[], Awaitable[object]], undo: str | None, **facts: str) -> Plan:
    """A plan that holds only for this tab at this address, whichever tab is in front by then.

    The title is left out: a page can make it say anything, and many change it by the second.
    """
    facts = {"Tab": tab.url or "A blank tab", **facts}
    return Plan(summary, facts, run, undo=undo, pin={"id": tab.id}, subjects=[tab.subject])
