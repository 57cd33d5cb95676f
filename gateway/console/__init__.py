"""The owner's pages."""

from starlette.routing import BaseRoute

from gateway.console import approvals, assets, passkeys, pausing, sign_in


def routes() -> list[BaseRoute]:
    pages = approvals, sign_in, passkeys, pausing, assets
    return [route for page in pages for route in page.ROUTES]
