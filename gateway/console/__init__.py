"""The owner's pages."""

from starlette.routing import BaseRoute

from gateway.console import (
    activity,
    agents,
    approvals,
    assets,
    devices,
    passkeys,
    pausing,
    rules,
    sign_in,
    status,
    undo,
)


def routes() -> list[BaseRoute]:
    # `undo` comes before `agents`, whose last route would take it for a change of status.
    pages = approvals, undo, rules, agents, activity, status, devices, sign_in, passkeys, pausing, assets
    return [route for page in pages for route in page.ROUTES]
