"""Challenges for forms, and enrolling and removing passkeys."""

import secrets

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.console.presence import about_form, encode
from gateway.console.site import HEADERS, Site, redirect
from gateway.console.wording import device_name
from gateway.errors import OwnerError
from gateway.store.sign_in import Session

MAX_NAME = 60
_ALGORITHMS = (-7, -8, -257)
"""ES256, EdDSA and RS256."""


async def challenge(request: Request) -> Response:
    """Takes a form as it is about to be sent to the address `for`, and gives what the passkey must sign."""
    site = Site.of(request)
    form, session = await site.form(request, presence=False), site.owner(request)
    subject = about_form(session, request.query_params.get("for", ""), form)
    return JSONResponse(_asking(site, session, subject), headers=HEADERS)


async def options(request: Request) -> Response:
    """Only a fresh link or another passkey gets a challenge with which to enrol."""
    site = Site.of(request)
    session = site.owner(request)
    _name(request, (await site.form(request, presence=not session.link_is_fresh)).get("name"))
    # A user of its own for each, or the demo's passkey for localhost would replace the real gateway's.
    user = {"id": encode(secrets.token_bytes(16)), "name": f"mac-gateway at {session.origin.partition('//')[2]}"}
    more = {"user": user, "algorithms": _ALGORITHMS}
    return JSONResponse(_asking(site, session, _enrolment(session)) | more, headers=HEADERS)


async def enrol(request: Request) -> Response:
    site = Site.of(request)
    form, session = await site.form(request, presence=False), site.owner(request)
    name = _name(request, form.get("name"))
    passkey = await site.presence.created(str(form.get("credential", "")), _enrolment(session), session, name)
    if site.owner(request) != session:
        raise OwnerError("That link has already enrolled a passkey. Run `mac-gateway open` for a new one.")
    site.store.passkeys.add(passkey, session)
    return redirect("/devices")


async def remove(request: Request) -> Response:
    site = Site.of(request)
    form = await site.form(request, presence=False)
    site.store.passkeys.remove(str(form.get("id", "")), site.owner(request))
    return redirect("/devices")


def _asking(site: Site, session: Session, subject: object) -> dict[str, object]:
    enrolled = [passkey.id for passkey in site.store.passkeys.at(session.host)]
    return {"challenge": site.presence.challenge(subject), "passkeys": enrolled}


def _enrolment(session: Session) -> object:
    """The link's time is cleared when it has enrolled one passkey, which voids its other challenges."""
    return "enrol", session.secret, session.link_redeemed_at


def _name(request: Request, typed: object) -> str:
    name = " ".join(str(typed or "").split()) or device_name(request.headers.get("user-agent", ""))
    if len(name) > MAX_NAME:
        raise OwnerError(f"A passkey's name can have at most {MAX_NAME} characters.")
    return name


ROUTES = [
    Route("/passkeys", enrol, methods=["POST"]),
    Route("/passkeys/challenge", challenge, methods=["POST"]),
    Route("/passkeys/options", options, methods=["POST"]),
    Route("/passkeys/remove", remove, methods=["POST"]),
]
