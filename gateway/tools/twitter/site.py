"""A Safari tab on x.com, and what it shows."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Self

from pydantic import Field

from gateway.errors import CallError
from gateway.tools.browsers import scripts
from gateway.tools.browsers.browser import Safari, Tab
from gateway.tools.call import Call

ORIGIN = "https://x.com"

_POST = re.compile(
    r"(?:(?:https?://)?(?:(?:www|mobile)\.)?(?:x|twitter)\.com/(?:\w+|i/web)/status/)?(\d{1,20})(?:[/?#]\S*)?",
    re.ASCII | re.IGNORECASE,
)
_Handle = Annotated[str, Field(pattern=r"^[A-Za-z0-9_]{1,50}$")]
PostId = Annotated[str, Field(pattern=r"^[0-9]{1,20}$")]


@dataclass
class Post:
    id: PostId
    author: _Handle
    text: str
    time: datetime
    partial: bool
    liked: bool
    reposted: bool

    @property
    def url(self) -> str:
        return f"{ORIGIN}/{self.author}/status/{self.id}"

    def facts(self) -> dict[str, str]:
        return {"Post": self.url, "Start of its text" if self.partial else "Its text": self.text or "(It has no text.)"}


@dataclass
class View:
    account: _Handle | None
    posts: list[Post]
    composing: str
    notifications: int | None
    messages: int | None


@dataclass
class Site:
    browser: Safari
    tab: Tab
    view: View
    account: str

    @classmethod
    async def at(cls, call: Call, id: str | None) -> Self:
        browser = Safari(call)
        tab = await browser.tab(id)
        if tab.origin != ORIGIN:
            message = f"{'That' if id else 'The front'} Safari tab is not on x.com."
            raise CallError("not_allowed", message, f"Open {ORIGIN}/home with apple_safari, or give an X tab as `tab`.")
        view = await step(browser, tab, "look", View)
        if view.account is None:
            hint = "Try again, or ask the owner to sign in."
            raise CallError("unavailable", "X is still loading, or nobody is signed in.", hint)
        return cls(browser, tab, view, view.account)

    def post(self, named: str | None) -> Post:
        """The post with this address or id, or else the one whose own page the tab shows."""
        wanted = _POST.fullmatch(self.tab.url if named is None else named.strip())
        if wanted is None and named is None:
            raise CallError("ambiguous", "The tab is not on a single post's page.", "Give tweet_url, from feed.")
        if wanted is None:
            hint = f"Give one such as {ORIGIN}/name/status/123."
            raise CallError("invalid_arguments", "tweet_url is neither a post's address nor its id.", hint)
        for post in self.view.posts:
            if post.id == wanted[1]:
                return post
        message = "That post is not on the page, so the owner cannot be shown its text."
        raise CallError("not_found", message, "Open it with apple_safari first.")


async def step[T](browser: Safari, tab: Tab, name: str, form: type[T], **data: object) -> T:
    if tab.origin != ORIGIN:
        raise scripts.Moved
    return await scripts.run(browser, tab, "twitter/x.js", form, step=name, **data)


def unconfirmed(what: str) -> CallError:
    return CallError("outcome_unknown", f"X did not confirm {what}.", "Check on X before you try again.")
