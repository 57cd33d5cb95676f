"""The front door: Host and Origin checks for every route, CORS, and the split between agents and pages."""

import re
import sqlite3
from collections.abc import Callable
from urllib.parse import urlsplit

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from gateway.protocol.endpoint import PATHS, Endpoint
from gateway.protocol.http import Headers, Refusal, fold_headers
from gateway.settings import Settings

_FOR_CLIENTS = re.compile(
    r"/(mcp/?|sse|sse/messages|\.well-known/.*|oauth/(token|register|revoke|device_authorization))"
)
"""The routes that a listed browser client may call. None of them takes a cookie."""


class Front:
    """These checks stop a web page from reaching the gateway through the owner's browser. They prove nothing more."""

    def __init__(self, settings: Settings, endpoint: Endpoint, pages: ASGIApp, check_clock: Callable[[], None]) -> None:
        self._check_clock = check_clock
        names = ["localhost", "127.0.0.1", "[::1]", re.sub(r":\d+$", "", urlsplit(settings.url).netloc)]
        self._host = re.compile(f"({'|'.join(map(re.escape, names))})(:[0-9]+)?", re.IGNORECASE)
        self._origins = {settings.url, settings.local_url, f"http://127.0.0.1:{settings.port}"}
        self._cors_origins = settings.cors_origins
        self._endpoint = endpoint
        self._pages = pages
        self._cors = CORSMiddleware(
            self._route,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
            expose_headers=["Mcp-Session-Id", "WWW-Authenticate"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = scope["folded_headers"] = fold_headers(scope["headers"])
        if not self._host.fullmatch(headers.get("host", "")):
            await Refusal(421, "This gateway does not answer to that Host. Its owner can set `public_url`.").send(send)
        elif "origin" not in headers or self._is_own_page(headers):
            await self._route(scope, receive, send)
        elif headers["origin"] in self._cors_origins and _FOR_CLIENTS.fullmatch(scope["path"]):
            await self._cors(scope, receive, send)
        else:
            await Refusal(403, "That Origin may not call this. The owner can list it in `cors_origins`.").send(send)

    def _is_own_page(self, headers: Headers) -> bool:
        # Our pages send no referrer, and so browsers give their forms the origin "null".
        own_form = headers["origin"] == "null" and headers.get("sec-fetch-site") == "same-origin"
        return own_form or headers["origin"] in self._origins

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            self._check_clock()
        except sqlite3.Error:
            await Refusal(503, "The gateway cannot write its records just now. Try again shortly.").send(send)
            return
        try:  # noqa: SIM105 (`suppress` would cost every call)
            await (self._endpoint if scope["path"] in PATHS else self._pages)(scope, receive, send)
        except ClientDisconnect:
            pass
