"""The actions that post, reply and keep drafts."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name, Text
from gateway.tools.call import Call
from gateway.tools.lists import Cursor, Limit, page
from gateway.tools.plan import Plan
from gateway.tools.twitter import tool
from gateway.tools.twitter.composer import Composer
from gateway.tools.twitter.drafts import Drafts
from gateway.tools.twitter.site import Site

_POSTS = ["post_on_x"]
_DELETE = "Delete it on X. People may already have seen it."


@tool.action(Tier.PROTECTED, effects=_POSTS)
async def post(call: Call, text: Text, auto_send: bool = True, tab: Name | None = None) -> Plan:
    """Publish a post.

    With `auto_send` false, the composer is left open for the owner. Text that is too long is refused, never cut.
    It succeeds only when X shows a link to the new post.
    """
    site = await Site.at(call, tab)
    composer = Composer(site, text)
    if auto_send:
        return _plan(site, "Publish a post on X.", {"Text": composer.text}, composer.publish, _DELETE)
    summary = "Put text in X's composer, without publishing it."
    return _plan(site, summary, {"Text": composer.text}, composer.fill, "Close the tab.")


@tool.action(Tier.PROTECTED, effects=_POSTS)
async def reply(call: Call, tweet_url: Name, text: Text, tab: Name | None = None) -> Plan:
    """Publish a reply.

    The post must be on the page, so that the owner can be shown its text. `tweet_url` may be its id.
    """
    site = await Site.at(call, tab)
    parent = site.post(tweet_url)
    composer = Composer(site, text, parent)
    return _plan(site, "Publish a reply on X.", {**parent.facts(), "Reply": composer.text}, composer.publish, _DELETE)


@tool.action(Tier.PROTECTED)
async def draft(call: Call, text: Text, tab: Name | None = None) -> Plan:
    """Save a draft on X.

    It goes among X's own drafts, not those of `list_drafts`.
    """
    site = await Site.at(call, tab)
    composer = Composer(site, text)
    return _plan(site, "Save a draft on X.", {"Text": composer.text}, composer.keep, "Delete it from X's drafts.")


@tool.action(Tier.WRITE)
async def save(call: Call, tab: Name | None = None) -> Plan:
    """Keep the composer's text locally.

    The composer stays as it is. Each agent has its own drafts, 50 at most.
    """
    site = await Site.at(call, tab)
    if not (text := site.view.composing):
        raise CallError("not_found", "Nothing is being written in that tab.", "Use post with auto_send false first.")

    async def run() -> object:
        return {"num": await Drafts(call).add(text)}

    summary = "Copy the text in X's composer to this agent's drafts."
    return Plan(summary, {"Text": text}, run, undo="The agent can delete the draft.", pin={"tab": site.tab.id})


@tool.action(Tier.READ)
async def list_drafts(call: Call, limit: Limit = 50, cursor: Cursor | None = None) -> object:
    """List local drafts."""
    return page(await Drafts(call).all(), limit, cursor, dict)


@tool.action(Tier.PROTECTED, effects=_POSTS)
async def post_draft(call: Call, num: int, tab: Name | None = None) -> Plan:
    """Publish a local draft.

    The draft is forgotten only once X has confirmed the post.
    """
    drafts = Drafts(call)
    text = await drafts.text(num)
    site = await Site.at(call, tab)
    composer = Composer(site, text)

    async def run() -> object:
        result = await composer.publish()
        with suppress(CallError):  # an error would read as if nothing had been published
            await drafts.remove(num)
        return result

    return _plan(site, "Publish a saved draft on X.", {"Text": composer.text}, run, _DELETE)


@tool.action(Tier.PROTECTED)
async def delete_draft(call: Call, num: int) -> Plan:
    """Delete a local draft."""
    drafts = Drafts(call)

    async def run() -> object:
        await drafts.remove(num)
        return {"deleted": num}

    return Plan("Delete one of this agent's drafts for X.", {"Text": await drafts.text(num)}, run, undo=None)


def _plan(site: Site, summary: str, facts: Mapping[str, str], run: Callable[[], Awaitable[object]], undo: str) -> Plan:
    facts = {"As": f"@{site.account}", **facts}
    return Plan(summary, facts, run, undo=undo, pin={"tab": site.tab.id}, effects=["open_url"])
