"""Undoing an agent's changes: a preview, the owner's proof of presence, and a result for each."""

import asyncio

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gateway import clock
from gateway.console.agents import agent_of
from gateway.console.approvals import POLL_SECONDS
from gateway.console.site import HEADERS, Site, redirect
from gateway.console.undoing import Run
from gateway.errors import OwnerError
from gateway.spans import parse_since
from gateway.store.undo import KEEP_SECONDS


async def preview(request: Request) -> Response:
    """Of one `change`, of those made by the call in one audit `row`, or of all `since` a time."""
    site = Site.of(request)
    site.owner(request)
    agent, asked = agent_of(request), request.query_params
    since = None
    if "change" not in asked and "row" not in asked:
        since = min(max(parse_since(asked.get("since", "7d")), clock.now() - KEEP_SECONDS), clock.now())
    changes = [
        change
        for change in site.store.undo.kept(agent.id, since or 0)
        if asked.get("change") in (None, change.id) and asked.get("row") in (None, str(change.audit_id))
    ]
    return site.render(request, "undo.html", agent=agent, changes=changes, since=since)


async def start(request: Request) -> Response:
    """The form names each change, so one that was made after the preview is left alone."""
    site = Site.of(request)
    form, agent = await site.form(request, presence=True), agent_of(request)
    found = [site.store.undo.get(each) for each in dict.fromkeys(str(form.get("changes", "")).split())]
    changes = [change for change in found if change and change.agent_id == agent.id]
    if not changes or len(changes) < len(found):
        raise OwnerError("Not all of those changes are still kept, so nothing was undone. Go back and reload the page.")
    run = site.undoing.start(changes)
    await asyncio.wait([run.task], timeout=3)
    return redirect(f"/undo/{run.id}")


async def results(request: Request) -> Response:
    site, run = Site.of(request), _run(request)
    return site.render(request, "undone.html", run=run, agent=site.store.agents.get(run.changes[0].agent_id))


async def ending(request: Request) -> Response:
    """Answers once the run is over, or after a while."""
    await asyncio.wait([_run(request).task], timeout=POLL_SECONDS)
    return Response(status_code=204, headers=HEADERS)


def _run(request: Request) -> Run:
    site = Site.of(request)
    site.owner(request)
    if (run := site.undoing.runs.get(request.path_params["id"])) is None:
        raise HTTPException(404, "Those results are no longer kept. Activity says how each undo went.")
    return run


ROUTES = [
    Route("/agents/{id:row}/undo", preview),
    Route("/agents/{id:row}/undo", start, methods=["POST"]),
    Route("/undo/{id}", results),
    Route("/undo/{id}/ending", ending),
]
