"""The authorization endpoint: a consent page or a pairing code, and once the owner has decided, the answer."""

from authlib.oauth2 import OAuth2Error
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from gateway.console.site import HEADERS, Site
from gateway.credentials import new_secret
from gateway.oauth import browser, redirects
from gateway.oauth.parameters import Parameters
from gateway.oauth.refusals import Refused
from gateway.oauth.server import Server
from gateway.store.pairings import Callback

MAX_QUERY = 8192
_ADVICE = {"invalid_client": " Remove the gateway from the client, and add it again."}


async def authorize(request: Request) -> Response:
    server = Server.of(request)
    try:
        if len(request.scope["query_string"]) > MAX_QUERY:
            raise Refused("invalid_request", f"The request is longer than {MAX_QUERY} bytes.")
        parameters = Parameters(request, server.settings.url, request.query_params.multi_items())
        signed_in = Site.of(request).session(request) is not None
        await server.documents.load(parameters.payload.client_id or "", for_owner=signed_in)
        return _serve(server, request, parameters, signed_in)
    except OAuth2Error as error:
        # Anyone can register any address, so sending a browser there unasked would make this an open redirector.
        client = server.store.clients.get(request.query_params.get("client_id", ""))
        if error.redirect_uri and client and (client.allowed or redirects.is_loopback(error.redirect_uri)):
            return server.handle_error_response(None, error)
        message = f"The client's request was refused ({error.error}). {error.get_error_description()}"
        message += _ADVICE.get(error.error or "", "")
        page = Site.of(request).render(request, "error.html", max(error.status_code, 400), message=message)
        page.headers.update({name: value for name, value in error.get_headers() if name == "Retry-After"})
        return page


async def status(request: Request) -> Response:
    """What the waiting page polls. Short polls pass through any tunnel, and hold nothing open."""
    pairing = Site.of(request).store.pairings.get(request.path_params["id"])
    over = pairing is None or pairing.expired or pairing.status in ("sent", "spent")
    state = "over" if over else "waiting" if pairing and pairing.status == "waiting" else "decided"
    return JSONResponse({"state": state}, headers=HEADERS)


def _serve(server: Server, request: Request, parameters: Parameters, signed_in: bool) -> Response:
    grant = server.get_consent_grant(parameters)
    assert grant.redirect_uri is not None
    payload, client = parameters.payload, grant.client.stored
    callback = Callback(grant.redirect_uri, bool(payload.redirect_uri), payload.state, payload.data["code_challenge"])
    secret = browser.cookie(request) or new_secret()
    holder = browser.holder(secret, client.id, parameters.tiers, callback)
    pairing = server.store.pairings.held_by(holder)
    if pairing is None or pairing.expired:
        if not signed_in:
            server.allowances.charge("requests to connect")
        pairing = server.store.pairings.begin(client, holder, parameters.tiers, callback)
    if pairing.status != "waiting":
        return browser.send_back(request, pairing)
    response = browser.consent_page(request, pairing)
    browser.set_cookie(request, response, secret)
    return response
