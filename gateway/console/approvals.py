"""The inbox, and the page on which the owner decides one request."""

import hashlib

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.console.asking import spans
from gateway.console.site import HEADERS, Site, redirect
from gateway.spans import parse_expiry
from gateway.store.approvals import Approval

POLL_SECONDS = 25
"""Well within the time after which tunnels cut a silent response."""


async def inbox(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    waiting = [approval for approval in site.store.approvals.open() if approval.standing == "pending"]
    return site.render(request, "inbox.html", approvals=waiting, in_list=True)


async def changes(request: Request) -> Response:
    """Answers once the inbox differs from the version `seen`. A whole answer gets through a tunnel that buffers."""
    site = Site.of(request)

    def look() -> dict[str, object]:
        site.owner(request)
        waiting = site.store.activity.waiting()
        return {"waiting": waiting, "version": hashlib.sha256(" ".join(waiting).encode()).hexdigest()[:16]}

    await site.changes.until(lambda: look()["version"] != request.query_params.get("seen"), POLL_SECONDS)
    return JSONResponse(look(), headers=HEADERS)


async def show(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    return site.render(request, "approval.html", approval=_approval(request), in_list=False)


async def card(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    return site.render(request, "request.html", approval=_approval(request), in_list="in_list" in request.query_params)


async def ending(request: Request) -> Response:
    """Answers once the request's status differs from `seen`."""
    site = Site.of(request)
    site.owner(request)
    await site.changes.until(lambda: _approval(request).standing != request.query_params.get("seen"), POLL_SECONDS)
    return JSONResponse({"version": _approval(request).standing}, headers=HEADERS)


async def approve(request: Request) -> Response:
    site = Site.of(request)
    form, approval = await site.form(request, presence=True), _approval(request)
    if site.store.tokens.caller(approval.agent_id, "").paused:
        raise HTTPException(409, "This agent is paused, so its request would fail. Resume it, and then approve.")
    skip = [index for index in range(len(approval.steps)) if str(index) not in form.getlist("step")]
    if approval.steps and len(skip) == len(approval.steps):
        raise HTTPException(409, "No step is ticked. Tick at least one, or deny the request.")
    if (span := str(form.get("allow", ""))) and span not in spans(approval):
        raise HTTPException(409, "This request cannot be allowed for that long. Nothing was approved.")
    until = parse_expiry(span) if span else None
    site.store.approvals.decide(approval.id, True, "in the console", skip=skip, allow_until=until)
    # Most actions end within this, so that the next page can say how it went.
    await site.changes.until(lambda: _approval(request).finished_at, 3)
    return redirect(f"/approvals/{approval.id}")


async def deny(request: Request) -> Response:
    site = Site.of(request)
    form = await site.form(request, presence=False)
    approval = site.store.approvals.decide(
        _approval(request).id, False, "in the console", str(form.get("note", "")).strip()
    )
    return redirect(f"/approvals/{approval.id}")


def _approval(request: Request) -> Approval:
    approval = Site.of(request).store.approvals.get(request.path_params["id"])
    if approval is None:
        raise HTTPException(404, "There is no such request.")
    return approval


ROUTES = [
    Route("/", inbox),
    Route("/inbox/changes", changes),
    Route("/approvals/{id}", show),
    Route("/approvals/{id}/card", card),
    Route("/approvals/{id}/changes", ending),
    Route("/approvals/{id}/approve", approve, methods=["POST"]),
    Route("/approvals/{id}/deny", deny, methods=["POST"]),
]
