"""Signing in with a one-time link, and signing out."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gateway.console.site import Site, redirect


async def sign_in(request: Request) -> Response:
    site = Site.of(request)
    if request.method == "POST":
        link = str((await request.form(max_files=0)).get("link", ""))
    else:
        link = request.query_params.get("link", "")
        # A chat app's preview or a browser's prefetch must not spend the link.
        if not link or request.headers.get("sec-fetch-mode") != "navigate" or "sec-purpose" in request.headers:
            return site.render(request, "sign_in.html", link=link)
    session = site.store.sign_in.redeem(link)
    if session is None:
        raise HTTPException(403, "That link has been used or has expired. Run `mac-gateway open` for a new one.")
    site.store.audit.owner("sign_in", f"The owner signed in at {session.origin} with a one-time link.")
    return site.signed_in(session, "/")


async def sign_out(request: Request) -> Response:
    site = Site.of(request)
    await site.form(request, presence=False)
    site.store.sign_in.end(site.owner(request))
    return redirect("/")


ROUTES = [Route("/sign-in", sign_in, methods=["GET", "POST"]), Route("/sign-out", sign_out, methods=["POST"])]
