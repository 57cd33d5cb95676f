"""The owner's side: typing a pairing code, and allowing or denying the client."""

from dataclasses import replace

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from gateway.agents import Agent, Grant, parse_scopes
from gateway.console.site import Site
from gateway.errors import OwnerError
from gateway.oauth import browser
from gateway.spans import parse_expiry
from gateway.store.pairings import Pairing


async def pair(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    typed = request.query_params.get("user_code", "")
    try:
        pairing = site.store.pairings.waiting(typed) if typed else None
    except OwnerError as error:
        return site.render(request, "oauth/pair.html", 404, typed=typed[:20], problem=str(error))
    if pairing is None:
        return site.render(request, "oauth/pair.html", typed="", problem=None)
    return browser.consent_page(request, pairing)


async def allow(request: Request) -> Response:
    site = Site.of(request)
    form = await site.form(request, presence=True)
    pairing, tiers = _pairing(request), parse_scopes(map(str, form.getlist("scope")))
    who: str | Agent
    if picked := str(form.get("agent", "")):
        who = site.store.agents.named(picked)
        tiers |= who.grant.tiers.difference(browser.offered(site))
        # The boxes count only if the page's script has set them to this agent's own tiers.
        grant = replace(who.grant, tiers=tiers) if form.get("tiers_of") == picked else who.grant
    else:
        who = str(form.get("name", "")).strip() or site.store.pairings.free_name(pairing)
        grant = Grant(tiers, expires_at=parse_expiry(str(form.get("expires") or "never")))
    return _decided(request, site.store.pairings.allow(pairing, who, grant, "in the console"))


async def deny(request: Request) -> Response:
    site = Site.of(request)
    await site.form(request, presence=False)
    site.store.pairings.deny(_pairing(request))
    return _decided(request, None)


def _decided(request: Request, agent: Agent | None) -> Response:
    pairing = _pairing(request)
    if browser.began(request, pairing):
        return browser.send_back(request, pairing)
    return Site.of(request).render(request, "oauth/decided.html", agent=agent)


def _pairing(request: Request) -> Pairing:
    pairing = Site.of(request).store.pairings.get(request.path_params["id"])
    if pairing is None:
        raise HTTPException(404, "That request has expired. Connect again from the client.")
    return pairing
