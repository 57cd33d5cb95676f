"""Token revocation (RFC 7009). A refresh token takes its connection's access tokens with it."""

from starlette.requests import Request
from starlette.responses import Response

from gateway.oauth.discovery import AUTH_METHODS
from gateway.oauth.refusals import Refused
from gateway.oauth.server import Server, for_clients


@for_clients
async def revoke(server: Server, request: Request) -> Response:
    parameters = await server.read(request)
    client = server.authenticate_client(parameters, AUTH_METHODS, "revocation")
    if not (token := parameters.form.get("token")):
        raise Refused("invalid_request", "The parameter token is missing.")
    connections = server.store.connections
    connection = connections.of(token)
    holder = connection.client_id if connection else connections.client_of(token)
    if holder not in (None, client.stored.id):
        raise Refused("invalid_grant", "That token was issued to another client.")
    if connection:
        connections.end(connection.id, "sign_out", "The client gave up its tokens.")
    elif holder:
        connections.revoke_access(token)
    return server.handle_response(200, {}, [])
