"""The owner's pages."""

from starlette.routing import BaseRoute

from gateway.console import activity, agents, approvals, assets, devices, passkeys, pausing, sign_in, status


def routes() -> list[BaseRoute]:
    pages = approvals, agents, activity, status, devices, sign_in, passkeys, pausing, assets
    return [route for page in pages for route in page.ROUTES]
