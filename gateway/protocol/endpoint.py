"""`/mcp` and `/sse`: the bearer check, then the direct route if it can answer, or else the SDK."""

import logging
import sqlite3
import time
from contextlib import suppress
from typing import Any

import pydantic_core
from starlette.types import Receive, Scope, Send

from gateway.agents import SCOPES, Caller
from gateway.calls.listing import Listings
from gateway.calls.path import Calls
from gateway.protocol.direct import Direct
from gateway.protocol.http import MAX_VALUES, Headers, Refusal, read_body, replaying, require_few_values
from gateway.protocol.lines import SSE_MESSAGES, Lines
from gateway.settings import Settings
from gateway.store import Store
from gateway.store.changes import Changes

logger = logging.getLogger(__name__)

PATHS = frozenset({"/mcp", "/mcp/", "/sse", SSE_MESSAGES})
_AT_ONCE = 0.001


class Endpoint:
    def __init__(self, calls: Calls, store: Store, changes: Changes, settings: Settings) -> None:
        listings = Listings(calls.tools, calls.policy)
        self.lines = Lines(calls, listings, store, changes)
        self.direct = Direct(calls, listings, self.lines)
        self._calls = calls
        self._store = store
        self._metadata = f"{settings.url}/.well-known/oauth-protected-resource"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers: Headers = scope["folded_headers"]
        path: str = scope["path"]
        try:
            caller = self._authenticate(headers, path)
            scope["agent_id"] = caller.agent.id
            message = None
            if scope["method"] == "POST":
                checked_at = time.monotonic()
                body = await read_body(headers, receive)
                if time.monotonic() - checked_at > _AT_ONCE:
                    # A body can be held back until after the token is revoked.
                    caller = self._authenticate(headers, path)
                receive = replaying(body, receive)
                with suppress(ValueError):
                    message = pydantic_core.from_json(body)
                if len(body) > MAX_VALUES:
                    require_few_values(message)
                if caller.requested is not None:
                    await self._offer_step_up(caller, message, path)
                if path.startswith("/mcp") and await self.direct.answer(caller, headers, message, send):
                    return
            await self.lines.serve(caller, message, scope, receive, send)
        except Refusal as refusal:
            await refusal.send(send)

    def _authenticate(self, headers: Headers, path: str) -> Caller:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise Refusal(401, "This gateway needs a bearer token.", self._challenge(path))
        try:
            caller = self._store.tokens.authenticate(token.strip())
        except sqlite3.Error as error:
            logger.error("A token could not be checked: %s", error)
            raise Refusal(503, "The gateway cannot read its records just now. Try again shortly.") from None
        if caller is None:
            raise Refusal(
                401, "That token is unknown, expired or revoked.", self._challenge(path, error="invalid_token")
            )
        return caller

    async def _offer_step_up(self, caller: Caller, message: Any, path: str) -> None:
        """Answers 403 only where asking again can help, since some clients take a 403 for an expired token."""
        match message:
            case {"method": "tools/call", "id": _, "params": {"name": str(tool)} as params} if not caller.paused:
                given = params.get("arguments") or {}
                lacking = self._calls.jobs.lacking(caller, tool, given) if isinstance(given, dict) else None
            case _:
                return
        requested = caller.requested or frozenset()
        if lacking is None or lacking in requested:
            return
        # The call path refuses it too, and so it is charged and audited like any other.
        outcome = await self._calls.call(caller, tool, given)
        scope = " ".join(tier for tier in SCOPES if tier in {lacking, *requested, *caller.agent.grant.tiers})
        raise Refusal(403, outcome.content()[0]["text"], self._challenge(path, error="insufficient_scope", scope=scope))

    def _challenge(self, path: str, **fields: str) -> list[tuple[bytes, bytes]]:
        # A client refuses metadata that is about another URL than the one it was given.
        fields["resource_metadata"] = self._metadata + ("/sse" if path.startswith("/sse") else "/mcp")
        challenge = "Bearer " + ", ".join(f'{name}="{value}"' for name, value in fields.items())
        return [(b"www-authenticate", challenge.encode())]
