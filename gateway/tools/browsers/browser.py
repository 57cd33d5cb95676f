"""A browser's tabs, and all that differs between Safari and Chrome."""

import hashlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from gateway.errors import CallError
from gateway.rules import Subject
from gateway.tools import urls
from gateway.tools.call import Call
from gateway.tools.hiding import is_hidden_from
from gateway.tools.waiting import until
from gateway.workers.applescript import Event, NotRunning, Ref, application, its

_TABS = its.every("tab")


@dataclass(frozen=True, slots=True)
class Tab:
    id: str
    ref: Ref
    window: Ref
    index: int
    url: str
    title: str
    active: bool
    """Whether its window shows it."""
    front: bool
    hidden: bool

    @property
    def origin(self) -> str | None:
        return urls.origin(self.url)

    @property
    def subject(self) -> Subject:
        return urls.host_subject(self.url)

    def web_origin(self) -> str:
        if (origin := self.origin) is None:
            raise CallError("not_allowed", "That tab does not show an http or https page.", "Name another by its id.")
        return origin


class Browser(ABC):
    """One browser, for the length of one call."""

    NAME: ClassVar[str]
    APP: ClassVar[Ref]
    COLUMNS: ClassVar[dict[str, Ref]]
    SCRIPTS_OFF: ClassVar[int]
    """The error number with which it refuses JavaScript."""
    OPT_IN: ClassVar[str]

    def __init__(self, call: Call) -> None:
        self.call = call

    @abstractmethod
    def javascript(self, tab: Tab, source: str) -> Event: ...

    @abstractmethod
    def select(self, tab: Tab) -> Event: ...

    @abstractmethod
    async def first_window(self, url: str | None) -> None: ...

    @abstractmethod
    def became(self, tab: Tab, before: list[Tab], now: list[Tab]) -> Tab | None:
        """The same tab after it has gone to another page, if that can be told."""

    @abstractmethod
    def identify(self, window: Ref, row: dict[str, Any]) -> Iterator[tuple[str, Ref]]:
        """The id and the specifier of each of a window's tabs."""

    async def tabs(self, *, launch: bool = False) -> list[Tab]:
        """Every tab, the hidden ones too, from the front window to the back one."""
        # Addresses come first and last, so that a hidden page's title cannot slip onto another tab.
        event = self.APP.every("window").read(key="id", urls=_TABS.prop("URL"), **self.COLUMNS, again=_TABS.prop("URL"))
        for _ in range(3):
            # Safari's settings window has no tabs.
            rows = [row for row in await self.call.send(event if launch else event.without_launching()) if row["urls"]]
            if all(_is_steady(row) for row in rows):
                return [tab for row in rows for tab in self._tabs_of(row, row is rows[0])]
        raise CallError("conflict", f"{self.NAME}'s tabs kept changing while they were read.", "Try again shortly.")

    async def shown(self) -> list[Tab] | None:
        """The tabs that agents may see, or None if the browser is closed."""
        try:
            return [tab for tab in await self.tabs() if not tab.hidden]
        except NotRunning:
            return None

    async def tab(self, id: str | None) -> Tab:
        """The tab with this id, or the front one. Never a hidden one."""
        tabs = await self.tabs()
        if id is not None:
            if found := [tab for tab in tabs if tab.id == id.strip() and not tab.hidden]:
                return found[0]
            message = f"No {self.NAME} tab has that id now. It may have closed, or gone to another page."
            raise CallError("not_found", message, "List the tabs again.")
        front = next((tab for tab in tabs if tab.front), None)
        if front is None:
            raise CallError("not_found", f"{self.NAME} has no tab open.", "Open one with new_tab.")
        if front.hidden:
            raise CallError("not_allowed", "The front tab is closed to agents.", "Name another tab by its id.")
        return front

    async def open(self, url: str | None) -> Tab:
        """Adds a tab to the front window, and shows it."""
        before = await self.tabs(launch=True)
        if before:
            await self.call.send(before[0].window.every("tab").place("end").make("tab", {"URL": url} if url else None))
        else:
            await self.first_window(url)

        async def added() -> Tab | None:
            now = await self.tabs()
            window = (before or now)[0].window if now else None
            mine = [tab for tab in now if tab.window == window]
            return mine[-1] if len(mine) > sum(tab.window == window for tab in before) else None

        if (tab := await until(3, added)) is None:
            raise self.unconfirmed("a new tab")
        if not tab.active:
            await self.call.send(self.select(tab))
        return tab

    def unconfirmed(self, what: str) -> CallError:
        message = f"{self.NAME} took the command, but does not show {what}. It may be asking a question at the Mac."
        return CallError("outcome_unknown", message, "Check before you try again.")

    def _tabs_of(self, row: dict[str, Any], in_front: bool) -> Iterator[Tab]:
        window = self.APP.every("window").by_id(row["id"])
        current = row["current"].key if isinstance(row["current"], Ref) else row["current"]
        columns = zip(self.identify(window, row), row["urls"], row["titles"], strict=True)
        for index, ((id, ref), url, title) in enumerate(columns, 1):
            hidden, active = is_hidden_from(self.call, url or ""), index == current
            yield Tab(id, ref, window, index, url or "", title or "", active, active and in_front, hidden)


def _is_steady(row: dict[str, Any]) -> bool:
    return bool(row["urls"] == row["again"] and len(row["urls"]) == len(row["titles"]) == len(row["keys"]))


class Safari(Browser):
    NAME = "Safari"
    APP = application(NAME, "com.apple.Safari")
    COLUMNS: ClassVar = {"titles": _TABS.prop("name"), "keys": _TABS.prop("pid"), "current": its.prop("current tab")}
    SCRIPTS_OFF = 8
    OPT_IN = "Safari > Settings > Developer (which Advanced > Show features for web developers reveals)"

    def javascript(self, tab: Tab, source: str) -> Event:
        return self.APP.do("do JavaScript", source, in_=tab.ref)

    def select(self, tab: Tab) -> Event:
        return tab.window.set("current tab", tab.window.every("tab").at(tab.index))

    async def first_window(self, url: str | None) -> None:
        await self.call.send(self.APP.make("document", {"URL": url} if url else None))

    def became(self, tab: Tab, before: list[Tab], now: list[Tab]) -> Tab | None:
        old, new = ([each for each in tabs if each.window == tab.window] for tabs in (before, now))
        return new[tab.index - 1] if len(old) == len(new) else None

    def identify(self, window: Ref, row: dict[str, Any]) -> Iterator[tuple[str, Ref]]:
        """Safari knows a tab only by its place, which another tab takes when one closes or moves.

        So an id stands for a window, an address and the page's process. Tabs that share all three are numbered,
        and all lose their ids when one comes or goes. The specifier, too, goes by address and not by place.
        """
        pages = list(zip(row["urls"], row["keys"], strict=True))
        twins, seen, alike = Counter(pages), Counter[object](), Counter[str]()
        tabs = window.every("tab")
        for index, page in enumerate(pages, 1):
            url = page[0] or ""
            seen[page] += 1
            alike[url.casefold()] += 1  # `whose` ignores letter case
            id = hashlib.blake2s(repr((row["id"], page, seen[page], twins[page])).encode(), digest_size=6).hexdigest()
            yield id, tabs.whose(its.prop("URL").test("=", url)).at(alike[url.casefold()]) if url else tabs.at(index)


class Chrome(Browser):
    NAME = "Google Chrome"
    APP = application(NAME, "com.google.Chrome")
    COLUMNS: ClassVar = {
        "titles": _TABS.prop("title"),
        "keys": _TABS.prop("id"),
        "current": its.prop("active tab index"),
    }
    SCRIPTS_OFF = 12
    OPT_IN = "Chrome's menu View > Developer"

    def javascript(self, tab: Tab, source: str) -> Event:
        return tab.ref.do("execute", javascript=source)

    def select(self, tab: Tab) -> Event:
        return tab.window.set("active tab index", tab.index)

    async def first_window(self, url: str | None) -> None:
        window = await self.call.send(self.APP.make("window"))
        if url:
            await self.call.send(window.prop("active tab").set("URL", url))

    def became(self, tab: Tab, before: list[Tab], now: list[Tab]) -> Tab | None:
        return next((each for each in now if each.id == tab.id), None)

    def identify(self, window: Ref, row: dict[str, Any]) -> Iterator[tuple[str, Ref]]:
        return ((str(key), window.every("tab").by_id(key)) for key in row["keys"])
