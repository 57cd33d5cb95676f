"""The switch on every page that stops all agents."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gateway.console.site import Site, local_path, redirect


async def pause(request: Request) -> Response:
    return await _switch(request, paused=True)


async def resume(request: Request) -> Response:
    return await _switch(request, paused=False)


async def _switch(request: Request, paused: bool) -> Response:
    site = Site.of(request)
    form = await site.form(request, presence=not paused)
    site.store.state.set_paused(paused)
    return redirect(local_path(form.get("next")))


ROUTES = [Route("/pause", pause, methods=["POST"]), Route("/resume", resume, methods=["POST"])]
