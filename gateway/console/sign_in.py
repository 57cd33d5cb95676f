"""Signing in with a passkey or a one-time link, and signing out."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.console.site import HEADERS, Site, local_path, redirect

_SUBJECT = "sign in"


async def show(request: Request) -> Response:
    site = Site.of(request)
    link, destination = request.query_params.get("link", ""), local_path(request.query_params.get("next"))
    # A chat app's preview or a browser's prefetch must not spend the link.
    if link and request.headers.get("sec-fetch-mode") == "navigate" and "sec-purpose" not in request.headers:
        return _redeem(site, link, destination)
    if not link and site.session(request):
        return redirect(destination)
    return site.render(request, "sign_in.html", link=link, here=destination, session=None)


async def challenge(request: Request) -> Response:
    return JSONResponse({"challenge": Site.of(request).presence.challenge(_SUBJECT), "passkeys": []}, headers=HEADERS)


async def sign_in(request: Request) -> Response:
    site = Site.of(request)
    form = await request.form(max_files=0)
    destination = local_path(form.get("next"))
    if "signature" not in form:
        return _redeem(site, str(form.get("link", "")), destination)
    passkey, origin = await site.presence.verify(str(form["signature"]), _SUBJECT, site.origins)
    with site.store.db.transaction():
        session = site.store.sign_in.begin(origin, passkey_id=passkey.id)
        site.store.audit.owner("sign_in", f"The owner signed in at {origin} with the passkey “{passkey.name}”.")
    return site.signed_in(session, destination)


async def state(request: Request) -> Response:
    """Lets a sign-in page move on once a link has been used in another tab."""
    return JSONResponse({"signedIn": Site.of(request).session(request) is not None}, headers=HEADERS)


async def sign_out(request: Request) -> Response:
    site = Site.of(request)
    await site.form(request, presence=False)
    site.store.sign_in.end(site.owner(request))
    return redirect("/")


async def sign_out_others(request: Request) -> Response:
    site = Site.of(request)
    await site.form(request, presence=False)
    with site.store.db.transaction():
        site.store.sign_in.end_others(site.owner(request))
        site.store.audit.owner("sign_out_others", "The owner signed out every other browser.")
    return redirect("/devices")


def _redeem(site: Site, link: str, destination: str) -> Response:
    session = site.store.sign_in.redeem(link)
    if session is None:
        raise HTTPException(403, "That link has been used or has expired. Run `mac-gateway open` for a new one.")
    site.store.audit.owner("sign_in", f"The owner signed in at {session.origin} with a one-time link.")
    return site.signed_in(session, destination)


ROUTES = [
    Route("/sign-in", show),
    Route("/sign-in", sign_in, methods=["POST"]),
    Route("/sign-in/challenge", challenge, methods=["POST"]),
    Route("/sign-in/state", state),
    Route("/sign-out", sign_out, methods=["POST"]),
    Route("/sign-out/others", sign_out_others, methods=["POST"]),
]
