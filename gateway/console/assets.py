"""Stylesheets, scripts and icons. None is private, and none comes from another site."""

import hashlib
from functools import cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from gateway.console.site import HEADERS

FOLDER = Path(__file__).with_name("static")
_REVALIDATE = HEADERS | {"Cache-Control": "no-cache"}
_KEEP = HEADERS | {"Cache-Control": "max-age=31536000, immutable"}


@cache
def asset(name: str) -> str:
    """An address that changes with the file, so that a phone fetches it through the tunnel only once."""
    return f"/static/{name}?v={hashlib.sha256((FOLDER / name).read_bytes()).hexdigest()[:10]}"


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_KEEP if scope["query_string"].startswith(b"v=") else _REVALIDATE)
        return response


async def service_worker(request: Request) -> Response:
    """A service worker reaches only the pages below its own address."""
    return FileResponse(FOLDER / "service-worker.js", headers=_REVALIDATE)


ROUTES = [Route("/service-worker.js", service_worker), Mount("/static", _Files(directory=FOLDER))]
