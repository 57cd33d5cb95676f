"""The authorization server. Each endpoint's module, and with it Authlib, is imported at its first request."""

from importlib import import_module

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route


def routes() -> list[BaseRoute]:
    return [
        _route("GET", "/.well-known/oauth-protected-resource{path:path}", "discovery.resource"),
        _route("GET", "/.well-known/oauth-authorization-server{path:path}", "discovery.server"),
        _route("POST", "/oauth/register", "register.register"),
        _route("GET", "/oauth/authorize", "authorize.authorize"),
        _route("GET", "/oauth/authorize/{id}", "authorize.status"),
        _route("POST", "/oauth/device_authorization", "device.device_authorization"),
        _route("POST", "/oauth/token", "token.token"),
        _route("POST", "/oauth/revoke", "revoke.revoke"),
        _route("GET", "/pair", "consent.pair"),
        _route("POST", "/pair/{id}/allow", "consent.allow"),
        _route("POST", "/pair/{id}/deny", "consent.deny"),
    ]


def _route(method: str, path: str, handler: str) -> Route:
    module, _, name = handler.partition(".")

    async def endpoint(request: Request) -> Response:
        response: Response = await getattr(import_module(f"{__name__}.{module}"), name)(request)
        return response

    return Route(path, endpoint, methods=[method])
