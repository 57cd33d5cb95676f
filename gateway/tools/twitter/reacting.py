"""Liking and reposting."""

from contextlib import suppress

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.browsers.scripts import Unanswered
from gateway.tools.call import Call
from gateway.tools.plan import Plan
from gateway.tools.twitter import tool
from gateway.tools.twitter.site import Post, Site, View, step, unconfirmed
from gateway.tools.waiting import rest, until


@tool.action(Tier.PROTECTED)
async def like(call: Call, tweet_url: Name | None = None, tab: Name | None = None) -> Plan:
    """Like a post.

    The post must be on the page. Without `tweet_url`, it is the one whose own page the tab shows.
    """
    return _plan(await Site.at(call, tab), tweet_url, "Like", "like", "liked")


@tool.action(Tier.PROTECTED)
async def retweet(call: Call, tweet_url: Name | None = None, tab: Name | None = None) -> Plan:
    """Repost a post.

    The post is chosen as for `like`.
    """
    return _plan(await Site.at(call, tab), tweet_url, "Repost", "retweet", "reposted")


def _plan(site: Site, named: str | None, verb: str, button: str, state: str) -> Plan:
    post = site.post(named)

    async def run() -> object:
        if not getattr(post, state) and not await _react(site, post, button, state):
            raise unconfirmed(f"that the post is {state}")
        return {state: True} | ({"url": post.url} if site.browser.call.may_read else {})

    return Plan(
        f"{verb} a post on X.",
        {"As": f"@{site.account}", **post.facts()},
        run,
        undo="Take it back on X. Its author may already have been told.",
        pin={"tweet_url": post.id, "tab": site.tab.id},
    )


async def _react(site: Site, post: Post, button: str, state: str) -> bool:
    async def do(name: str) -> bool:
        return await step(site.browser, site.tab, name, bool, account=site.account, post=post.id, button=button)

    async def shows() -> bool:
        view = await step(site.browser, site.tab, "look", View)
        return any(each.id == post.id and getattr(each, state) for each in view.posts)

    with suppress(Unanswered):
        if not await do("press"):
            message = "The post's button cannot be pressed, so nothing was done."
            raise CallError("failed", message, "A menu may be open, or X may not allow it for this post.")
    with suppress(CallError):
        if (button != "retweet" or await until(3, lambda: do("repost"))) and await until(5, shows):
            # X changes the button at once, and changes it back if its server says no.
            await rest(1.5)
            return await shows()
    return False
