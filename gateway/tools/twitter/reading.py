"""The actions that read what an X tab shows. They need Safari's Allow JavaScript from Apple Events."""

from dataclasses import asdict

from gateway import clock
from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.lists import Cursor, Limit, page
from gateway.tools.twitter import tool
from gateway.tools.twitter.site import Post, Site


@tool.action(Tier.READ)
async def feed(call: Call, tab: Name | None = None, limit: Limit = 20, cursor: Cursor | None = None) -> object:
    """List the page's posts.

    These are the posts that X has drawn so far; the page is not scrolled. Every X action needs Safari's Allow
    JavaScript from Apple Events, and depends on X's markup, against which none has been run.
    """

    def show(post: Post) -> object:
        return asdict(post) | {"url": post.url, "time": clock.iso(post.time)}

    if not (posts := (await Site.at(call, tab)).view.posts):
        raise CallError("not_found", "The page shows no posts.", "It may be loading. Try again, or open a timeline.")
    return page(posts, limit, cursor, show)


@tool.action(Tier.READ)
async def notifications(call: Call, tab: Name | None = None) -> object:
    """Count unread notifications."""
    return _unread((await Site.at(call, tab)).view.notifications)


@tool.action(Tier.READ)
async def dm_check(call: Call, tab: Name | None = None) -> object:
    """Count unread conversations."""
    return _unread((await Site.at(call, tab)).view.messages)


def _unread(count: int | None) -> object:
    if count is None:
        raise CallError("failed", "The page does not show that count.", "Open X's home page, and try again.")
    return {"unread": count}
