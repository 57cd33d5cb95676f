"""Authlib's authorization server, joined to Starlette and to the store."""

import logging
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import orjson
from authlib.oauth2 import OAuth2Error
from authlib.oauth2.rfc6749 import AuthorizationServer
from authlib.oauth2.rfc9207 import IssuerParameter
from joserfc import jws
from joserfc.errors import JoseError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from gateway.agents import Agent
from gateway.console.site import HEADERS, Site
from gateway.oauth import grants
from gateway.oauth.clients import OAuthClient, PrivateKeyJWT
from gateway.oauth.documents import Documents
from gateway.oauth.parameters import Parameters
from gateway.oauth.refusals import Allowances, Refused

logger = logging.getLogger(__name__)
logging.getLogger("authlib").setLevel(logging.INFO)  # At DEBUG it logs whole tokens.


class Server(AuthorizationServer[OAuthClient, Agent, Response]):
    """Authlib never awaits, so no other request runs between its checking a code and its spending it."""

    defer_anonymous_errors = False  # `authorize` decides who is sent an error.

    def __init__(self, site: Site) -> None:
        super().__init__()
        self.settings, self.store = site.settings, site.store
        self.allowances = Allowances()
        self.documents = Documents(site.store.clients, self.allowances)
        self.register_client_auth_method("private_key_jwt", PrivateKeyJWT(site.store.clients, site.settings.url))
        self.register_extension(_Issuer(site.settings.url))
        self.register_grant(grants.CodeGrant, [grants.RequiredS256()])
        for grant in (grants.RefreshGrant, grants.DeviceGrant, grants.CredentialsGrant):
            self.register_grant(grant)

    @staticmethod
    def of(request: Request) -> Server:
        if not hasattr(request.app.state, "oauth"):
            request.app.state.oauth = Server(Site.of(request))
        server: Server = request.app.state.oauth
        return server

    async def read(self, request: Request, *, new_clients: bool = False) -> Parameters:
        """A client's POST, with whatever had to be fetched to authenticate it."""
        parameters = await Parameters.posted(request, self.settings.url)
        signer, key_id = _signer(parameters.form.get("client_assertion", ""))
        if new_clients:
            await self.documents.load(signer or parameters.payload.client_id or "")
        if signer and self.store.clients.get(signer):
            # The stored copy serves while the document is out of reach.
            with suppress(Refused):
                await self.documents.load(signer)
            if (client := self.store.clients.get(signer)) and "private_key_jwt" in client.metadata.auth_methods:
                parameters.keys = await self.documents.keys(client, key_id)
        return parameters

    def query_client(self, client_id: str) -> OAuthClient | None:
        client = self.store.clients.get(client_id)
        return OAuthClient(client) if client else None

    def create_oauth2_request(self, request: Parameters) -> Parameters:
        return request

    def handle_response(
        self, status: int | None, body: dict[str, Any] | str | None, headers: list[tuple[str, str]]
    ) -> Response:
        kind = JSONResponse if isinstance(body, dict) else Response
        return kind(body, status or 200, HEADERS | dict(headers))

    def send_signal(self, name: str, *args: Any, **kwargs: Any) -> None:
        pass


class _Issuer(IssuerParameter):
    def __init__(self, url: str) -> None:
        self._url = url

    def get_issuer(self) -> str:
        return self._url


def for_clients(handler: Callable[[Server, Request], Awaitable[Response]]) -> Callable[[Request], Awaitable[Response]]:
    """An endpoint that programs call, whose errors are JSON rather than pages."""

    async def endpoint(request: Request) -> Response:
        server = Server.of(request)
        try:
            return await handler(server, request)
        except OAuth2Error as error:
            return server.handle_error_response(None, error)
        except sqlite3.Error as error:
            logger.error("An OAuth request could not use the database: %s", error)
            busy = Refused("temporarily_unavailable", "The gateway cannot use its records just now.", 503, 5)
            return server.handle_error_response(None, busy)

    return endpoint


def _signer(assertion: str) -> tuple[str | None, object]:
    """The client and the key that an assertion names, unverified."""
    with suppress(JoseError, ValueError, TypeError, RecursionError):
        token = jws.extract_compact(assertion.encode())
        match orjson.loads(token.payload), token.protected:
            case {"sub": str(client_id)}, dict(header):
                return client_id, header.get("kid")
    return None, None
