"""The Agents pages: list, create, edit, pause, resume and revoke."""

from typing import Literal

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gateway.agents import PRESETS, Agent, Grant
from gateway.calls.places import limit_warnings
from gateway.console.activity import tally
from gateway.console.grants import gains, grant_from
from gateway.console.site import Site, redirect
from gateway.console.timeline import events
from gateway.errors import OwnerError
from gateway.store.activity import Filter
from gateway.tools.call import Call

_STATUSES: dict[str, Literal["active", "paused", "revoked"]] = {
    "resume": "active",
    "pause": "paused",
    "revoke": "revoked",
}


async def index(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    return site.render(request, "agents.html", agents=site.store.agents.all())


async def new(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    preset = request.query_params.get("preset", "")
    preset = preset if preset in PRESETS else next(iter(PRESETS))
    return site.render(request, "agent_new.html", presets=PRESETS, preset=preset, grant=Grant(PRESETS[preset]))


async def create(request: Request) -> Response:
    site = Site.of(request)
    form = await site.form(request, presence=True)
    with site.store.db.transaction():
        agent = site.store.agents.create(str(form.get("name", "")).strip(), grant_from(form, Grant(frozenset())))
        _, token = site.store.tokens.issue(agent.id, shown=True)
    return site.render(request, "agent_token.html", agent=agent, token=token)


async def show(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    await tally(site.store)
    agent = agent_of(request)
    latest = events(site, site.store.activity.rows(Filter(agent.id, "requests"), None, 6))
    warnings = await limit_warnings(Call(agent, site.mac, site.settings))
    return site.render(request, "agent.html", agent=agent, limit_warnings=warnings, latest=latest)


async def edit_form(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    return site.render(request, "agent_edit.html", agent=agent_of(request))


async def edit(request: Request) -> Response:
    """A narrower grant is saved at once. A wider one is first shown for what it adds, on a form that takes presence."""
    site = Site.of(request)
    form = await site.form(request, presence=False)
    if confirmed := "confirmed" in form:
        await site.require_presence(request, form)
    agent = agent_of(request)
    grant = grant_from(form, agent.grant)
    if not confirmed and (gained := gains(agent.grant, grant, site.settings.rate_limit)):
        return site.render(request, "agent_widen.html", agent=agent, gains=gained, fields=form.multi_items())
    site.store.agents.edit(agent, grant)
    return redirect(f"/agents/{agent.id}")


async def set_status(request: Request) -> Response:
    site = Site.of(request)
    if (status := _STATUSES.get(request.path_params["verb"])) is None:
        raise HTTPException(404)
    await site.form(request, presence=status == "active")
    site.store.agents.set_status(agent := agent_of(request), status)
    return redirect(f"/agents/{agent.id}")


def agent_of(request: Request) -> Agent:
    try:
        return Site.of(request).store.agents.get(request.path_params["id"])
    except OwnerError as error:
        raise HTTPException(404, str(error)) from None


ROUTES = [
    Route("/agents", index),
    Route("/agents", create, methods=["POST"]),
    Route("/agents/new", new),
    Route("/agents/{id:row}", show),
    Route("/agents/{id:row}/edit", edit_form),
    Route("/agents/{id:row}/edit", edit, methods=["POST"]),
    Route("/agents/{id:row}/{verb}", set_status, methods=["POST"]),
]
