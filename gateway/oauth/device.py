"""Device authorization (RFC 8628), for agents with no browser. The user code is a pairing code."""

from starlette.requests import Request
from starlette.responses import Response

from gateway.credentials import new_secret
from gateway.oauth.discovery import AUTH_METHODS, DEVICE_GRANT
from gateway.oauth.grants import POLL_SECONDS
from gateway.oauth.refusals import Refused
from gateway.oauth.server import Server, for_clients
from gateway.store.pairings import PAIRING_SECONDS


@for_clients
async def device_authorization(server: Server, request: Request) -> Response:
    parameters = await server.read(request, new_clients=True)
    client = server.authenticate_client(parameters, AUTH_METHODS, "device_authorization")
    if not client.check_grant_type(DEVICE_GRANT):
        raise Refused("unauthorized_client", "This client's grant_types do not include the device grant.")
    parameters.check_resource(server.settings)
    server.allowances.charge("requests to connect")
    device_code, page = new_secret(), f"{server.settings.url}/pair"
    pairing = server.store.pairings.begin(client.stored, device_code, parameters.tiers, None)
    answer = {
        "device_code": device_code,
        "user_code": pairing.code,
        "verification_uri": page,
        "verification_uri_complete": f"{page}?user_code={pairing.code}",
        "expires_in": PAIRING_SECONDS,
        "interval": POLL_SECONDS,
    }
    return server.handle_response(200, answer, [])
