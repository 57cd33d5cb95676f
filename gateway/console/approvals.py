"""The inbox, and the page on which the owner decides one request."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gateway.console.site import Site, redirect
from gateway.store.approvals import Approval


async def inbox(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    waiting = [approval for approval in site.store.approvals.open() if approval.standing == "pending"]
    return site.render(request, "inbox.html", approvals=waiting)


async def show(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    return site.render(request, "approval.html", approval=_approval(request))


async def approve(request: Request) -> Response:
    site = Site.of(request)
    await site.form(request, presence=True)
    approval = site.store.approvals.decide(_approval(request).id, True, "in the console")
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
    Route("/approvals/{id}", show),
    Route("/approvals/{id}/approve", approve, methods=["POST"]),
    Route("/approvals/{id}/deny", deny, methods=["POST"]),
]
