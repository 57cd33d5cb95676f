"""The owner's pages."""

from pathlib import Path

from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from gateway.console import approvals, sign_in


def routes() -> list[BaseRoute]:
    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return [*sign_in.ROUTES, *approvals.ROUTES, static]
