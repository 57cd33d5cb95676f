"""The browser that began a flow: its cookie, its consent page, and sending it back to the client."""

import re
from dataclasses import astuple
from urllib.parse import urlsplit

from authlib.oauth2.rfc6749 import AuthorizationResponse
from starlette.requests import Request
from starlette.responses import Response

from gateway import clock
from gateway.agents import SCOPES, Tier
from gateway.console.site import Site
from gateway.credentials import PREFIX
from gateway.oauth.server import Server
from gateway.store.pairings import PAIRING_SECONDS, Callback, Pairing


def cookie(request: Request) -> str | None:
    secret = request.cookies.get(_cookie_name(request), "")
    return secret if re.fullmatch(PREFIX + "[0-9a-f]{64}", secret) else None


def set_cookie(request: Request, response: Response, secret: str) -> None:
    name = _cookie_name(request)
    secure = name.startswith("__Host-")
    response.set_cookie(name, secret, 2 * PAIRING_SECONDS, secure=secure, httponly=True, samesite="lax")


def holder(secret: str, client_id: str, tiers: frozenset[Tier], callback: Callback) -> str:
    """What ties a pairing to one browser and one request, so that reloading the page finds it again."""
    return repr((secret, client_id, sorted(map(str, tiers)), astuple(callback)))


def began(request: Request, pairing: Pairing) -> bool:
    if pairing.callback is None or (secret := cookie(request)) is None:
        return False
    held = Site.of(request).store.pairings.held_by(
        holder(secret, pairing.client_id, pairing.requested, pairing.callback)
    )
    return held is not None and held.id == pairing.id


def send_back(request: Request, pairing: Pairing) -> Response:
    """The owner's decision, as a 303 to the client."""
    assert pairing.callback is not None
    server = Server.of(request)
    if pairing.status == "denied":
        server.store.pairings.spend(pairing)
        answer = [("error", "access_denied"), ("error_description", "The owner declined.")]
    else:
        answer = [("code", server.store.pairings.authorize(pairing))]
    state = [("state", pairing.callback.state)] if pairing.callback.state else []
    return server.handle_response(*server.encode_response(AuthorizationResponse(pairing.callback.uri, answer + state)))


def offered(site: Site) -> dict[Tier, str]:
    return {tier: text for tier, text in SCOPES.items() if tier is not Tier.UNSAFE or site.settings.enable_unsafe}


def consent_page(request: Request, pairing: Pairing) -> Response:
    site = Site.of(request)
    asked = [tier for tier in SCOPES if tier in pairing.requested]
    if site.session(request) is None:
        passkey = bool(site.store.passkeys.at(str(urlsplit(site.settings.url).hostname)))
        return site.render(request, "oauth/waiting.html", pairing=pairing, asked=asked, passkey=passkey)
    response = site.render(
        request,
        "oauth/consent.html",
        name=site.store.pairings.free_name(pairing),
        tiers=offered(site),
        agents=[agent for agent in site.store.agents.all() if agent.standing(clock.now()) in ("active", "paused")],
        connected=site.store.pairings.connected_as(pairing),
        replays=site.store.connections.replays(),
        typed=request.scope["path"] == "/pair",
        pairing=pairing,
        asked=asked,
    )
    # Chrome holds every redirect after a form to form-action, and a client's callback can redirect anywhere.
    policy = response.headers["Content-Security-Policy"]
    response.headers["Content-Security-Policy"] = re.sub(r" ?form-action[^;]*;?", "", policy)
    return response


def _cookie_name(request: Request) -> str:
    return "__Host-mac-gateway-flow" if Site.of(request).settings.url.startswith("https:") else "mac-gateway-flow"
