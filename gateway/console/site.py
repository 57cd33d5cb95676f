"""What every page shares: the owner's session, the checks on a form, and rendering with strict headers."""

import hmac
import logging
import re
import sqlite3
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from starlette.convertors import IntegerConvertor, register_url_convertor
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
lazy import jinja2

from gateway.calls.for_owner import ForOwner
from gateway.calls.path import Calls
from gateway.console.presence import Presence, about_form
from gateway.console.push import Push
from gateway.console.undoing import Undoing
from gateway.errors import OwnerError
from gateway.settings import Settings
from gateway.store import Store
from gateway.store.changes import Changes
from gateway.store.sign_in import SESSION_SECONDS, Session
from gateway.workers.mac import Mac
lazy from gateway.console.templating import environment

logger = logging.getLogger(__name__)

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self';"
        " manifest-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class RowId(IntegerConvertor):
    """`{id:row}` in a route: a number that SQLite can hold."""

    regex = "[0-9]{1,18}"


register_url_convertor("row", RowId())


class SignedOut(Exception):
    pass


@dataclass
class Site:
    settings: Settings
    store: Store
    changes: Changes
    calls: Calls
    mac: Mac
    presence: Presence = field(init=False)
    push: Push = field(init=False)
    undoing: Undoing = field(init=False)

    def __post_init__(self) -> None:
        self.presence = Presence(self.store.passkeys)
        self.push = Push(self.store, self.settings)
        self.undoing = Undoing(ForOwner(self.calls, self.store), self.changes)

    @property
    def origins(self) -> list[str]:
        return list(dict.fromkeys([self.settings.url, self.settings.local_url]))

    @staticmethod
    def of(request: Request) -> Site:
        site: Site = request.app.state.site
        return site

    def session(self, request: Request) -> Session | None:
        for origin in self.origins:
            # Browsers give localhost's cookie to every port, such as a remote client's forwarded callback.
            if origin == self.settings.local_url and _is_tunnelled(request):
                continue
            secret = request.cookies.get(_cookie_name(origin))
            if secret and (session := self.store.sign_in.session(secret)) and session.origin == origin:
                request.scope["agent_id"] = 0  # So that a flood of strangers does not cost the owner a connection.
                return session
        return None

    def owner(self, request: Request) -> Session:
        """The signed-in owner's session. Anyone else gets the sign-in page."""
        if session := self.session(request):
            return session
        raise SignedOut

    async def form(self, request: Request, *, presence: bool) -> FormData:
        """A form that the owner posted from one of our pages.

        Whatever widens access takes `presence`, and its `<form>` has the attribute `data-presence`. A cookie alone
        is not enough for that, because agents can drive the owner's browser.
        """
        session = self.owner(request)
        form = await request.form(max_files=0)
        if not hmac.compare_digest(str(form.get("csrf", "")).encode(), session.csrf.encode()):
            raise HTTPException(403, "That form is out of date. Go back, reload the page and try again.")
        if presence:
            await self.require_presence(request, form)
        return form

    async def require_presence(self, request: Request, form: FormData) -> None:
        # Read again, because the session may have changed or ended while the form was on its way.
        session = self.owner(request)
        if not self.can_prove_presence(session):
            raise HTTPException(403, "That takes proof that you are here. Run `mac-gateway open`, and use its link.")
        if self.has_passkey(session):
            if "signature" not in form:
                raise HTTPException(403, "That takes your passkey. Go back, reload the page and try again.")
            subject = about_form(session, address(request), form)
            await self.presence.verify(str(form["signature"]), subject, [session.origin])

    def has_passkey(self, session: Session) -> bool:
        return bool(self.store.passkeys.at(session.host))

    def can_prove_presence(self, session: Session) -> bool:
        return session.link_is_fresh or self.has_passkey(session)

    def signed_in(self, session: Session, destination: str) -> Response:
        response = redirect(destination)
        secure = session.origin.startswith("https:")
        # Lax, so that an approval link opened from another app finds the owner signed in.
        response.set_cookie(
            _cookie_name(session.origin), session.secret, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax"
        )
        return response

    def render(self, request: Request, template: str, status: int = 200, **values: object) -> Response:
        shared = {
            "site": self,
            "session": self.session(request),
            "here": address(request) if request.method == "GET" else "/",
        }
        page = self._templates.get_template(template).render(shared | values)
        return HTMLResponse(page, status, HEADERS)

    @cached_property
    def _templates(self) -> jinja2.Environment:
        return environment()


def redirect(path: str) -> Response:
    return RedirectResponse(path, 303, HEADERS)


def address(request: Request) -> str:
    """The path and query as the browser sent them. `request.url` would trust the Host header."""
    path, query = (request.scope[part].decode("latin-1") for part in ("raw_path", "query_string"))
    return f"{path}?{query}" if query else str(path)


def local_path(given: object) -> str:
    """`given` if it is a path on this site, and otherwise the inbox. Browsers read a backslash as a slash."""
    return given if isinstance(given, str) and re.fullmatch(r"/(?![/\\])[!-~]*", given) else "/"


def _cookie_name(origin: str) -> str:
    """Cookies ignore ports, so the demo's and the real gateway's would otherwise replace each other."""
    return "__Host-mac-gateway" if origin.startswith("https:") else f"mac-gateway-{origin.rpartition(':')[2]}"


def _is_tunnelled(request: Request) -> bool:
    """Only ever a reason to refuse. A sender can add these signs, but cannot remove those that a tunnel adds."""
    local = re.fullmatch(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", request.headers.get("host", ""), re.IGNORECASE)
    return not local or any(name in request.headers for name in ("forwarded", "x-forwarded-for", "cf-connecting-ip"))


def _is_from_script(request: Request) -> bool:
    return request.headers.get("x-requested-with") == "console"


async def _sign_in_page(request: Request, error: Exception) -> Response:
    if _is_from_script(request):
        return JSONResponse({"problem": "You are signed out. Reload the page to sign in."}, 403, HEADERS)
    return Site.of(request).render(request, "sign_in.html", 200 if request.method == "GET" else 403, link=None)


async def _error_page(request: Request, error: Exception) -> Response:
    status, message = (error.status_code, error.detail) if isinstance(error, HTTPException) else (409, str(error))
    if _is_from_script(request):
        return JSONResponse({"problem": message}, status, HEADERS)
    return Site.of(request).render(request, "error.html", status, message=message)


async def _database_page(request: Request, error: Exception) -> Response:
    logger.error("A page could not use the database: %s", error)
    return HTMLResponse("The gateway cannot use its database just now. Nothing was changed.", 503, HEADERS)


ERROR_PAGES: dict[Any, Any] = {
    SignedOut: _sign_in_page,
    HTTPException: _error_page,
    OwnerError: _error_page,
    sqlite3.Error: _database_page,
}
