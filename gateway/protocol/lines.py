"""The SDK's transports, one set for each agent, so that no agent can reach or crowd out another's sessions."""

import asyncio
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

import anyio
from mcp.server.context import CallNext, HandlerResult
from mcp.server.session import ServerSession
from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http import check_accept_headers
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ResourcesListChanged, ToolsListChanged
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from gateway import clock
from gateway.agents import Caller
from gateway.calls.listing import Listing, Listings
from gateway.calls.path import Calls
from gateway.protocol.handlers import Context, Handlers
from gateway.protocol.http import Headers, Refusal, replaying
from gateway.store import Store
from gateway.store.changes import Changes

SSE_MESSAGES = "/sse/messages"
MAX_SESSIONS = 64
MAX_EXCHANGES = 256


@lru_cache(maxsize=64)
def accepts(accept: str) -> tuple[bool, bool]:
    """Whether a client takes JSON, and whether it takes a stream. One that does not say gets JSON."""
    request = Request({"type": "http", "headers": [(b"accept", accept.encode("latin-1"))]})
    return check_accept_headers(request) if accept else (True, False)


class Line:
    """One agent's sessions and open streams."""

    def __init__(self, handlers: Handlers, listing: Listing) -> None:
        self.listing = listing
        self.sessions: dict[str, ServerSession | None] = {}
        """Least recently used first. None until the client has finished its handshake."""
        self.exchanges: dict[anyio.CancelScope, Caller] = {}
        self._old_sessions: dict[str, ServerSession] = {}
        self._old_sending: dict[str, asyncio.Lock] = {}
        self._bus = InMemorySubscriptionBus()
        self._server = handlers.server(ListenHandler(self._bus))
        self._server.middleware.append(self._remember_peer)
        self._streaming = StreamableHTTPSessionManager(self._server, session_idle_timeout=None)
        self._plain = StreamableHTTPSessionManager(self._server, json_response=True, stateless=True)
        self._old = SseServerTransport(SSE_MESSAGES)
        self._started = asyncio.Event()
        self.task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        async with self._streaming.run(), self._plain.run():
            self._started.set()
            await anyio.sleep_forever()

    async def serve(self, message: Any, scope: Scope, receive: Receive, send: Send) -> None:
        await self._started.wait()
        if scope["path"] == SSE_MESSAGES:
            await self._post_to_old_stream(scope, receive, send)
        elif scope["path"] == "/sse" and scope["method"] == "GET":
            await self._serve_old_stream(scope, receive, send)
        elif scope["path"] == "/sse":
            raise Refusal(405, "/sse is the older transport, and takes GET. Use /mcp.", [(b"allow", b"GET")])
        else:
            await self._serve_http(message, scope, receive, send)

    async def announce(self) -> None:
        """Tells every client that listens that its lists have changed."""
        await self._bus.publish(ToolsListChanged())
        await self._bus.publish(ResourcesListChanged())
        with anyio.move_on_after(1):
            for peer in filter(None, [*self.sessions.values(), *self._old_sessions.values()]):
                await peer.send_tool_list_changed()
                await peer.send_resource_list_changed()

    def touch(self, session_id: str) -> ServerSession | None:
        peer = self.sessions[session_id] = self.sessions.pop(session_id)
        return peer

    async def _serve_http(self, message: Any, scope: Scope, receive: Receive, send: Send) -> None:
        headers: Headers = scope["folded_headers"]
        json, stream = accepts(headers.get("accept", ""))
        if not (json or stream) and scope["method"] == "POST":
            raise Refusal(406, "The Accept header must allow application/json or text/event-stream.")
        # The SDK insists on both types, which many clients do not send.
        accept = b"application/json, text/event-stream" if stream else b"application/json"
        scope["headers"] = [*(pair for pair in scope["headers"] if pair[0] != b"accept"), (b"accept", accept)]
        modern = headers.get("mcp-protocol-version", HANDSHAKE_PROTOCOL_VERSIONS[0]) not in HANDSHAKE_PROTOCOL_VERSIONS
        session_id = None if modern else headers.get("mcp-session-id")
        if session_id:
            if session_id not in self.sessions:
                raise Refusal(404, "That session has ended. Initialize a new one.")
            self.touch(session_id)
            if scope["method"] == "DELETE":
                del self.sessions[session_id]
        opening = not modern and not session_id and isinstance(message, dict) and message.get("method") == "initialize"
        if stream and opening:
            await self._open_session(scope, receive, send)
        elif (stream and modern) or (session_id and (stream or scope["method"] != "POST")):
            await self._streaming.handle_request(scope, receive, send)
        else:
            await self._plain.handle_request(scope, receive, send)

    async def _open_session(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def noting_id(event: Message) -> None:
            if event.get("status") == 200:
                self.sessions[dict(event["headers"])[b"mcp-session-id"].decode()] = None
            await send(event)

        async def unheard(event: Message) -> None:
            pass

        # Many clients never end a session, so the stalest gives way instead of the newest being refused.
        while len(self.sessions) >= MAX_SESSIONS:
            stalest = next(iter(self.sessions))
            del self.sessions[stalest]
            ending = {**scope, "method": "DELETE", "headers": [(b"mcp-session-id", stalest.encode())]}
            await self._streaming.handle_request(ending, replaying(b"", receive), unheard)
        await self._streaming.handle_request(scope, receive, noting_id)

    async def _post_to_old_stream(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (sending := self._old_sending.get(_old_session_id(scope))) is None:
            raise Refusal(404, "That session has ended. Open /sse again.")
        # The SDK would take any number of requests, and keep their answers, for a stream that nobody reads.
        async with sending:
            pass
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):  # The stream ended meanwhile.
            await self._old.handle_post_message(scope, receive, send)

    async def _serve_old_stream(self, scope: Scope, receive: Receive, send: Send) -> None:
        session_ids: list[str] = []
        sending = asyncio.Lock()

        async def noting_id(event: Message) -> None:
            if not session_ids and b"session_id=" in event.get("body", b""):
                session_ids.append(event["body"].partition(b"session_id=")[2].split()[0].decode())
                self._old_sending[session_ids[0]] = sending
            async with sending:
                await send(event)

        try:
            async with self._old.connect_sse(scope, receive, noting_id) as (reader, writer):
                await self._server.run(reader, writer, self._server.create_initialization_options())
        finally:
            for session_id in session_ids:
                self._old_sessions.pop(session_id, None)
                del self._old_sending[session_id]

    async def _remember_peer(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        if ctx.method == "notifications/initialized" and ctx.request and ctx.session.client_params:
            scope = ctx.request.scope
            if scope["path"] == SSE_MESSAGES:
                self._old_sessions[_old_session_id(scope)] = ctx.session
            elif (session_id := scope["folded_headers"].get("mcp-session-id")) in self.sessions:
                self.sessions[session_id] = ctx.session
        return await call_next(ctx)


class Lines:
    def __init__(self, calls: Calls, listings: Listings, store: Store, changes: Changes) -> None:
        self._handlers = Handlers(calls, listings)
        self._listings = listings
        self._store = store
        self._changes = changes
        self._lines: dict[int, Line] = {}

    def peer(self, caller: Caller, session_id: str) -> ServerSession | None:
        """The client at the other end of one of this agent's sessions, once its handshake is complete."""
        line = self._lines.get(caller.agent.id)
        return line.touch(session_id) if line and session_id in line.sessions else None

    async def serve(self, caller: Caller, message: Any, scope: Scope, receive: Receive, send: Send) -> None:
        line = self._lines.get(caller.agent.id)
        if line is None:
            line = self._lines[caller.agent.id] = Line(self._handlers, self._listings.for_grant(caller.agent.grant))
        scope["caller"] = caller
        last: Message = {}

        async def watched(event: Message) -> None:
            nonlocal last
            last = event
            await send(event)

        with _exchange(line, caller) as exchange:
            await line.serve(message, scope, receive, watched)
        if not last:
            raise Refusal(401 if exchange.cancelled_caught and not self._changes.stopping else 503, "Access has ended.")
        if last["type"] == "http.response.start" or last.get("more_body"):
            await send({"type": "http.response.body", "body": b""})

    async def watch(self) -> None:
        """Ends the streams of agents and tokens that are no longer valid, and announces changed grants."""
        try:
            while not self._changes.stopping:
                await self._changes.next(5)
                with suppress(sqlite3.Error):
                    for agent_id, line in list(self._lines.items()):
                        await self._review(agent_id, line)
            # Calls under way get their answers out before their streams are closed.
            if self._handlers.running:
                await asyncio.wait(self._handlers.running)
            await asyncio.sleep(0.05)
        finally:
            for agent_id in list(self._lines):
                self._close(agent_id)

    async def _review(self, agent_id: int, line: Line) -> None:
        agent = self._store.agents.get(agent_id)
        if agent.standing(clock.now()) in ("revoked", "expired"):
            self._close(agent_id)
            return
        for exchange, caller in line.exchanges.items():
            if not self._store.tokens.exists(caller.token_id):
                exchange.cancel()
        listing = self._listings.for_grant(agent.grant)
        if listing is not line.listing:
            before, line.listing = line.listing, listing
            if listing.tools != before.tools:
                await line.announce()

    def _close(self, agent_id: int) -> None:
        line = self._lines.pop(agent_id)
        for exchange in line.exchanges:
            exchange.cancel()
        line.task.cancel()


def _old_session_id(scope: Scope) -> str:
    return Request(scope).query_params.get("session_id", "")


@contextmanager
def _exchange(line: Line, caller: Caller) -> Iterator[anyio.CancelScope]:
    if len(line.exchanges) >= MAX_EXCHANGES:
        raise Refusal(
            429, f"This agent already has {MAX_EXCHANGES} requests and streams open.", [(b"retry-after", b"5")]
        )
    with anyio.CancelScope() as exchange:
        line.exchanges[exchange] = caller
        try:
            yield exchange
        finally:
            del line.exchanges[exchange]
