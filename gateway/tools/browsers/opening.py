"""The actions that open and close tabs and windows."""

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.action import Effect, Lower
from gateway.tools.arguments import Name, Text
from gateway.tools.browsers import chrome, safari
from gateway.tools.browsers.both import both, on_tab
from gateway.tools.browsers.browser import Browser, Chrome, Safari, Tab
from gateway.tools.call import Call
from gateway.tools.hiding import openable
from gateway.tools.plan import Plan
from gateway.tools.urls import host_subject
from gateway.tools.waiting import until

_REOPEN = "The History menu reopens it, unless it was private. Anything typed into a page may be lost."


@both(Tier.PROTECTED, effects=["open_url"])
async def open_url(browser: Browser, url: Text) -> Plan:
    """Open a URL.

    It opens in a new tab, so that no page is lost. Only http and https are allowed, and never this Mac itself.
    """
    return _opening(browser, url)


@both(
    Tier.PROTECTED,
    lower=Lower(Tier.CONTROL, ("url",)),
    effects=[Effect("open_url", lambda arguments: arguments["url"] is not None)],
)
async def new_tab(browser: Browser, url: Text | None = None) -> Plan:
    """Add a tab."""
    return _opening(browser, url)


def _opening(browser: Browser, typed: str | None) -> Plan:
    url = None if typed is None else openable(typed, browser.call.settings)

    async def run() -> object:
        tab = await browser.open(url)
        return {"opened": url or "a blank tab"} | ({"id": tab.id} if browser.call.may_read and not tab.hidden else {})

    if url is None:
        return Plan(f"Open a blank tab in {browser.NAME}.", {}, run, undo="Close the tab.")
    warning = "The site learns all that is in this address, and sees you signed in if you are."
    return Plan(
        f"Open an address in {browser.NAME}.",
        {"URL": url},
        run,
        undo=None,
        warnings=[warning],
        subjects=[host_subject(url)],
    )


@chrome.action(Tier.CONTROL)
async def new_window(call: Call) -> object:
    """Open a window."""
    return await _window(Chrome(call), "normal")


@chrome.action(Tier.CONTROL, effects=["private_window"])
async def new_incognito(call: Call) -> object:
    """Open a private window."""
    return await _window(Chrome(call), "incognito")


@safari.action(Tier.CONTROL, effects=["private_window"])
async def private_window(call: Call) -> object:
    """Open a private window.

    Safari's dictionary has no such command, so Hammerspoon chooses the menu item whose shortcut is Shift-Command-N.
    """
    if not await call.send(Safari.APP.is_running()):
        await Safari(call).tabs(launch=True)
    return await call.hs("safari.privateWindow")


async def _window(browser: Chrome, mode: str) -> object:
    window = await browser.call.send(browser.APP.make("window", {"mode": mode}))
    if not await browser.call.send(window.exists()) or await browser.call.send(window.get("mode")) != mode:
        raise browser.unconfirmed(f"a new {mode} window")
    return {"window": window.key, "mode": mode}


@both(Tier.PROTECTED, effects=["close_tab"])
async def close_tab(browser: Browser, id: Name | None = None) -> Plan:
    """Close a tab."""
    tab = await browser.tab(id)
    return on_tab(tab, f"Close a tab in {browser.NAME}.", lambda: close(browser, [tab]), _REOPEN)


@both(Tier.PROTECTED, effects=["close_tab"])
async def close_window(browser: Browser, id: Name | None = None) -> Plan:
    """Close a tab's window.

    If the window also holds one of the gateway's pages, as it does after approving there, that tab stays open.
    """
    named = await browser.tab(id)
    tabs = [tab for tab in await browser.tabs() if tab.window == named.window and not tab.hidden]
    return Plan(
        f"Close a window in {browser.NAME}, with its tabs.",
        {"Tabs": "\n".join(tab.url or "A blank tab" for tab in tabs)},
        lambda: close(browser, tabs),
        undo=_REOPEN,
        pin={"id": named.id},
        subjects=[tab.subject for tab in tabs],
        state=[tab.id for tab in tabs],
    )


async def close(browser: Browser, tabs: list[Tab]) -> object:
    """Closes some tabs of one window, and checks that they are gone."""
    window, ids = tabs[0].window, {tab.id for tab in tabs}
    before = [tab for tab in await browser.tabs() if tab.window == window]
    doomed = [tab for tab in before if tab.id in ids and not tab.hidden]
    if [tab.url for tab in doomed] != [tab.url for tab in tabs]:
        raise CallError("conflict", "The tabs have just changed, so none was closed.", "List them again.")
    # From the right, so that closing one renumbers none of the rest.
    for ref in [window] if len(doomed) == len(before) > 1 else [tab.ref for tab in reversed(doomed)]:
        await browser.call.send(ref.do("close").without_launching())

    async def gone() -> bool:
        # By id and by number both: Safari's ids also change when a page does.
        left = [tab for tab in await browser.tabs() if tab.window == window]
        return not any(tab.id in ids for tab in left) and len(left) <= len(before) - len(doomed)

    if not await until(3, gone):
        raise browser.unconfirmed("that it has closed")
    return {"closed": len(doomed)}
