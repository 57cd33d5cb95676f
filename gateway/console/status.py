"""The Status page."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gateway.checks import Subject, run_checks
from gateway.console.site import Site


async def show(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    return site.render(request, "status.html", groups=await run_checks(Subject(site.settings, site.store, site.mac)))


ROUTES = [Route("/status", show)]
