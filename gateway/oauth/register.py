"""Dynamic client registration (RFC 7591). A registration grants nothing until the owner consents."""

from starlette.requests import Request
from starlette.responses import Response

from gateway import clock
from gateway.agents import SCOPES
from gateway.credentials import new_id, new_secret
from gateway.oauth.metadata import of_registration
from gateway.oauth.parameters import json_object
from gateway.oauth.server import Server, for_clients
from gateway.store.clients import SECRET_METHODS


@for_clients
async def register(server: Server, request: Request) -> Response:
    metadata = of_registration(await json_object(request))
    server.allowances.charge("registrations")
    client_id, method = new_id("client"), metadata.auth_methods[0]
    secret = new_secret() if method in SECRET_METHODS else None
    server.store.clients.save(client_id, metadata, secret)
    answer = {
        "client_id": client_id,
        "client_id_issued_at": int(clock.now()),
        "client_secret": secret,
        "client_secret_expires_at": 0 if secret else None,
        "client_name": metadata.name,
        "redirect_uris": metadata.redirect_uris,
        "token_endpoint_auth_method": method,
        "grant_types": metadata.grant_types,
        "response_types": ["code"],
        # Every tier, or some clients register again each time that they ask for more.
        "scope": " ".join(SCOPES),
        "jwks": metadata.jwks,
        "jwks_uri": metadata.jwks_uri,
    }
    return server.handle_response(201, {name: value for name, value in answer.items() if value is not None}, [])
