"""The token endpoint. It draws on no allowance that a stranger can use up."""

from starlette.requests import Request
from starlette.responses import Response

from gateway.oauth.server import Server, for_clients


@for_clients
async def token(server: Server, request: Request) -> Response:
    parameters = await server.read(request)
    parameters.check_resource(server.settings)
    return server.create_token_response(parameters)
