"""Writing on X. The text goes in by X's own link for sharing, in a tab of its own, so nothing is typed or pasted."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from gateway.errors import CallError
from gateway.tools.browsers.browser import Tab
from gateway.tools.browsers.opening import close
from gateway.tools.browsers.scripts import Moved, Unanswered
from gateway.tools.hiding import openable
from gateway.tools.twitter.site import ORIGIN, Post, PostId, Site, step, unconfirmed
from gateway.tools.urls import MAX_LENGTH
from gateway.tools.waiting import until
from gateway.workers.applescript import AppError


@dataclass
class Progress:
    ready: bool
    """Whether it holds exactly the approved text, for the approved account, as a reply only if it should be."""
    open: bool
    notice: bool
    posted: PostId | None


class Composer:
    def __init__(self, site: Site, text: str, parent: Post | None = None) -> None:
        self.text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
        if not self.text:
            raise CallError("invalid_arguments", "text is blank.", "")
        query = {"text": self.text} | ({"in_reply_to": parent.id} if parent else {})
        url = f"{ORIGIN}/intent/post?{urlencode(query, quote_via=quote)}"
        if len(url) > MAX_LENGTH:
            message = f"The text takes more than {MAX_LENGTH:,} characters as a link, which is how X is given it."
            raise CallError("invalid_arguments", message, "Shorten it.")
        self._url = openable(url, site.browser.call.settings)
        self._site, self._browser, self._tab = site, site.browser, site.tab
        mark, reply_to = secrets.token_hex(8), parent.id if parent else None
        self._data = {"text": self.text, "reply_to": reply_to, "account": site.account, "mark": mark}

    async def fill(self) -> object:
        async def is_ready() -> bool:
            return (progress := await self._progress()) is not None and progress.ready

        self._tab = await self._browser.open(self._url)
        if not await until(20, is_ready):
            message = "X's composer did not come up with exactly that text, so nothing was published or saved."
            raise CallError("failed", message, "Its tab is still open for the owner.")
        return {"posted": False, "composer": "open"}

    async def publish(self) -> object:
        async def posted() -> str | None:
            return progress.posted if (progress := await self._progress()) else None

        await self.fill()
        await self._press("send", "X will not take this text, so nothing was published. It may be too long.")
        id = None
        with suppress(CallError):
            id = await until(15, posted)
        if id is None:
            raise unconfirmed("that the post is published")
        await self._tidy()
        return {"posted": True} | (
            {"url": f"{ORIGIN}/{self._site.account}/status/{id}"} if self._browser.call.may_read else {}
        )

    async def keep(self) -> object:
        async def is_asked() -> bool:
            return await self._progress() is not None and await self._do("keep")

        async def is_saved() -> bool:
            return (progress := await self._progress()) is not None and progress.notice and not progress.open

        await self.fill()
        await self._press("leave", "X's composer cannot be closed, so nothing was saved.")
        with suppress(CallError):
            if await until(5, is_asked) and await until(10, is_saved):
                await self._tidy()
                return {"saved": "on X"}
        raise unconfirmed("that the draft is saved")

    async def _do(self, name: str) -> bool:
        return await step(self._browser, self._tab, name, bool, **self._data)

    async def _press(self, name: str, refusal: str) -> None:
        """Presses once at most: it tries again only after the page has said that it pressed nothing."""

        async def pressed() -> bool:
            return await self._progress() is not None and await self._do(name)

        with suppress(Unanswered):
            if not await until(3, pressed):
                raise CallError("failed", refusal, "Its tab is still open for the owner.")

    async def _progress(self) -> Progress | None:
        """X keeps changing the tab's address, and with it the id, so the tab is found by asking the pages."""
        tabs = await self._browser.tabs()
        for tab in reversed([each for each in tabs if self._could_be(each)]):
            with suppress(Moved, Unanswered, AppError):
                if progress := await step(self._browser, tab, "composer", Progress, **self._data):
                    self._tab = tab
                    return progress
        return None

    def _could_be(self, tab: Tab) -> bool:
        return tab.window == self._tab.window and tab.origin == ORIGIN and not tab.hidden

    async def _tidy(self) -> None:
        """The work is done by now, so a tab that stays open is no failure."""
        with suppress(CallError):
            await close(self._browser, [self._tab])
            await self._browser.call.send(self._browser.select(await self._browser.tab(self._site.tab.id)))
