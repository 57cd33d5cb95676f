"""The actions that work inside a tab."""

import secrets
from contextlib import suppress
from dataclasses import dataclass

import orjson

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name, Text
from gateway.tools.browsers import scripts
from gateway.tools.browsers.both import both, on_tab
from gateway.tools.browsers.browser import Browser, Chrome, Tab
from gateway.tools.hiding import is_hidden_from
from gateway.tools.plan import Plan
from gateway.tools.waiting import until

_PAGE = "browsers/page.js"
_MAX_VALUE = 200_000


@dataclass
class Neighbour:
    alone: bool
    url: str


@both(Tier.PROTECTED, effects=["reload_tab"])
async def reload(browser: Browser, id: Name | None = None) -> Plan:
    """Reload a tab.

    It answers once the reload has begun. Safari needs Allow JavaScript from Apple Events.
    """
    tab = await browser.tab(id)

    async def run() -> object:
        if isinstance(browser, Chrome):
            await browser.call.send(tab.ref.do("reload").without_launching())
        else:
            await scripts.run(browser, tab, _PAGE, bool, step="reload")
        return {"reload": "started"}

    return on_tab(tab, f"Reload a tab in {browser.NAME}. Anything typed into it may be lost.", run, None)


@both(Tier.CONTROL, effects=["step_tab"])
async def back(browser: Browser, id: Name | None = None) -> Plan:
    """Go back.

    It needs Allow JavaScript from Apple Events. A step towards the gateway or a sign-in code is refused. Browsers
    often do not tell where a step to another site leads: then it is taken back as soon as the address shows.
    """
    tab = await browser.tab(id)
    return on_tab(tab, f"Go back in a {browser.NAME} tab.", lambda: _step(browser, tab, -1), "Go forward.")


@both(Tier.CONTROL, effects=["step_tab"])
async def forward(browser: Browser, id: Name | None = None) -> Plan:
    """Go forward.

    It has the needs and limits of `back`.
    """
    tab = await browser.tab(id)
    return on_tab(tab, f"Go forward in a {browser.NAME} tab.", lambda: _step(browser, tab, 1), "Go back.")


async def _step(browser: Browser, tab: Tab, by: int) -> object:
    closed = CallError("not_allowed", "That step leads to a page that is closed to agents.", "The tab is where it was.")
    if tab.origin:
        neighbour = await scripts.run(browser, tab, _PAGE, Neighbour, step="neighbour", by=by)
        if neighbour.alone:
            raise CallError("not_found", "That tab has shown no other page.", "Use open_url.")
        if is_hidden_from(browser.call, neighbour.url):
            raise closed
    landed = await _go(browser, tab, by)
    if landed is None:
        message = "The tab still has the same address. It may have no page in that direction, or be loading."
        raise CallError("outcome_unknown", message, "Check before you try again.")
    if not landed.hidden:
        return {"moved": True} | ({"id": landed.id, "url": landed.url} if browser.call.may_read else {})
    returned = None
    with suppress(CallError):
        returned = await _go(browser, landed, -by)
    if returned is None or returned.hidden:
        raise CallError("outcome_unknown", f"{closed.message} The tab may still be on it.", "Tell the owner.")
    raise closed


async def _go(browser: Browser, tab: Tab, by: int) -> Tab | None:
    before = await browser.tabs()
    if not any(each.id == tab.id and each.url == tab.url for each in before):
        raise scripts.Moved
    if isinstance(browser, Chrome) and (tab.hidden or not tab.origin):
        await browser.call.send(tab.ref.do("go back" if by < 0 else "go forward").without_launching())
    else:
        # A page that is being left may not live to answer.
        with suppress(scripts.Unanswered):
            await scripts.run(browser, tab, _PAGE, bool, step="go", by=by)

    async def elsewhere() -> Tab | None:
        now = browser.became(tab, before, await browser.tabs())
        return now if now and now.url != tab.url else None

    return await until(4, elsewhere)


@both(Tier.UNSAFE, effects=["javascript"])
async def js_execute(browser: Browser, code: Text, id: Name | None = None) -> Plan:
    """Run JavaScript.

    The value is that of the last statement; a promise is not awaited. The code runs only if the tab is still on the
    site that the owner saw. It needs Allow JavaScript from Apple Events. Chrome hides the page's own variables.
    """
    tab = await browser.tab(id)
    origin, mark = tab.web_origin(), secrets.token_hex(8)
    # So that the owner is not asked to approve what the browser would refuse.
    await scripts.run(browser, tab, _PAGE, bool, step="marked", mark=mark)

    async def run() -> object:
        value = await scripts.evaluate(browser, tab, scripts.agents_source(code, origin, mark))
        if isinstance(value, str) and value.startswith(scripts.THREW):
            hint = "Whatever it did before the error stays done."
            raise CallError("failed", "The code threw an error.", hint, private=value.removeprefix(scripts.THREW))
        if value is None and not await _has_run(browser, tab, mark):
            message = "There is no sign that the code ran. It has a syntax error, or the page has been left."
            raise CallError("outcome_unknown", message, "Check before you try again.")
        text = orjson.dumps(value, default=str).decode()
        if len(text) > _MAX_VALUE:
            return {"value": (value if isinstance(value, str) else text)[:_MAX_VALUE], "partial": True}
        return {"value": orjson.loads(text)}

    return on_tab(tab, f"Run JavaScript in a {browser.NAME} tab.", run, None, Code=code)


async def _has_run(browser: Browser, tab: Tab, mark: str) -> bool:
    """Browsers answer nothing both for code without a value and for code that does not parse."""
    with suppress(CallError):
        return await scripts.run(browser, tab, _PAGE, bool, step="marked", mark=mark)
    return False
