"""The actions that look at open tabs. None of them launches a browser."""

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.browsers import safari
from gateway.tools.browsers.both import both
from gateway.tools.browsers.browser import Browser, Safari, Tab
from gateway.tools.call import Call
from gateway.tools.lists import Cursor, Limit, bad_cursor, page
from gateway.workers.applescript import its

_TEXT_PAGE = 20_000


@both(Tier.READ, resources="apple://open-tabs/")
async def list_tabs(browser: Browser, limit: Limit = 100, cursor: Cursor | None = None) -> object:
    """List tabs.

    The gateway's pages, and pages with a sign-in code in their address, are left out of every browser action.
    A Safari tab keeps its id while it stays on the same page in the same window.
    """

    def show(tab: Tab) -> object:
        return {"id": tab.id, "title": tab.title, "url": tab.url, "window": tab.window.key, "front": tab.front}

    tabs = await browser.shown()
    return page(tabs or [], limit, cursor, show) | {"running": tabs is not None}


@both(Tier.OBSERVE)
async def tab_count(browser: Browser) -> object:
    """Count tabs."""
    tabs = await browser.shown()
    return {"count": len(tabs or []), "running": tabs is not None}


@both(Tier.READ)
async def current_url(browser: Browser) -> object:
    """Front tab's URL."""
    tab = await browser.tab(None)
    return {"id": tab.id, "url": tab.url}


@both(Tier.READ)
async def current_title(browser: Browser) -> object:
    """Front tab's title."""
    tab = await browser.tab(None)
    return {"id": tab.id, "title": tab.title}


@safari.action(Tier.CAPTURE)
async def page_text(call: Call, id: Name | None = None, cursor: Cursor | None = None) -> object:
    """Read a page's text.

    It gives 20,000 characters at a time, of http and https pages only, and needs no JavaScript.
    """
    if cursor and not (cursor.isascii() and cursor.isdigit()):
        raise bad_cursor()
    tab = await Safari(call).tab(id)
    tab.web_origin()
    seen = await call.send(tab.ref.read("text", after=its.prop("URL")).without_launching())
    if seen["after"] != tab.url:
        raise CallError("conflict", "The tab went to another page while it was read.", "Try again.")
    if seen["text"] is None:
        raise CallError("unavailable", "Safari has not loaded that tab's page.", "Reload it, and try again.")
    text, start = seen["text"], int(cursor or 0)
    more = start + _TEXT_PAGE < len(text)
    part = {
        "text": text[start:][:_TEXT_PAGE],
        "partial": more,
        "next_cursor": str(start + _TEXT_PAGE) if more else None,
    }
    return part | ({"id": tab.id, "url": tab.url} if call.may_read else {})
