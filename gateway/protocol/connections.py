"""One HTTP connection, as uvicorn serves it, with the bounds on size and time that uvicorn lacks."""

import asyncio
import math
from typing import Any, cast

import httptools
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

lazy from gateway.protocol.crowd import Crowd

MAX_HEAD = 32 * 1024
STALL_SECONDS = 30
"""For a request to arrive whole, and for a client to read some more of an answer."""
IDLE_SECONDS = 120
"""Longer than tunnels keep an idle connection, so that we never close one in use."""


class _Joining:
    """A transport that sends a response's head together with its body.

    uvicorn writes them apart, which wakes the client twice and costs a sixth of a small call.
    """

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head = b""

    def write(self, data: bytes) -> None:
        # Only the head of a response of known length. A stream's must go out at once.
        if (
            not self._head
            and data.startswith(b"HTTP/1.1 ")
            and b"\r\ncontent-length: " in data
            and data.endswith(b"\r\n\r\n")
        ):
            self._head = data
        else:
            head, self._head = self._head, b""
            self._transport.write(head + data)

    def flush(self) -> None:
        if self._head:
            self.write(b"")

    def close(self) -> None:
        self.flush()
        self._transport.close()

    def is_closing(self) -> bool:
        return self._transport.is_closing()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


class _Enough(Exception):
    """Stops the parser from one of its callbacks."""


class Connection(HttpToolsProtocol):
    def __init__(self, crowd: Crowd, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._crowd = crowd
        self.active_at = self._read_at = self.loop.time()
        self._arriving_since = math.inf
        self._arrived = 0
        """Bytes of the body that has not been answered yet."""
        self._unparsed = 0
        """Bytes since the last whole head or piece of a body. The parser would hold any number."""
        self._unread = 0
        self._deaf = False

    @property
    def agent_id(self) -> int | None:
        """Who made the latest request: 0 for the owner. A tunnel's connections carry everyone's requests."""
        return cast(dict[str, Any], self.cycle.scope).get("agent_id") if self.cycle else None

    @property
    def is_answering(self) -> bool:
        return self.cycle is not None and not self.cycle.more_body and not self.cycle.response_complete

    @property
    def held(self) -> int:
        """Bytes of its request and its answer that are in memory."""
        return self._arrived + self.transport.get_write_buffer_size()

    def is_stalled(self, now: float) -> bool:
        unread = self.transport.get_write_buffer_size()
        if not 0 < self._unread <= unread:
            self._read_at = now
        self._unread = unread
        idle = not (unread or self.is_answering) and now - self.active_at > IDLE_SECONDS
        return idle or now - min(self._arriving_since, self._read_at) > STALL_SECONDS

    def cut_off(self) -> None:
        """`close` would wait for the client to read what is left."""
        self.connections.discard(self)
        self.transport.abort()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._joining = _Joining(transport)
        super().connection_made(cast(asyncio.Transport, self._joining))
        self._crowd.make_room()

    def data_received(self, data: bytes | memoryview) -> None:
        """Unlike uvicorn's, it logs nothing, since anyone can send anything."""
        self._unparsed += len(data)
        if not self._deaf:
            try:
                self.parser.feed_data(data)
            except httptools.HttpParserUpgrade:
                self._hear_no_more()
            except httptools.HttpParserError:
                if not self._deaf:
                    self._refuse(400, "That is not an HTTP request.")
        if self._unparsed > MAX_HEAD:
            self._refuse_head()
        elif self._arrived > MAX_HEAD:
            self._crowd.note_held(len(data))

    def pause_writing(self) -> None:
        super().pause_writing()
        self._crowd.note_held(self.held)

    def on_message_begin(self) -> None:
        if self.cycle and not self.cycle.response_complete:
            # uvicorn would queue any number, and no longer tell the first one when its client has gone.
            self._hear_no_more()
            raise _Enough
        self._arriving_since = self.active_at = self.loop.time()
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        if self._unparsed > MAX_HEAD and len(self.url) + sum(len(b": ".join(h)) + 2 for h in self.headers) > MAX_HEAD:
            self._refuse_head()
            raise _Enough
        self._unparsed = 0
        super().on_headers_complete()
        self.headers = []  # Trailers come to the same list, and must not pass for headers.

    def on_body(self, body: bytes) -> None:
        self._unparsed = 0
        if not self.cycle.response_complete:
            self._arrived += len(body)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._arriving_since = math.inf
        super().on_message_complete()

    def on_response_complete(self) -> None:
        """Unlike uvicorn's, it sets no timer for each answer, since the sweep finds idle connections."""
        self._joining.flush()
        self.active_at, self._arrived = self.loop.time(), 0
        if self.flow.read_paused and not self.transport.is_closing():
            self.flow.resume_reading()

    def _hear_no_more(self) -> None:
        """The request under way is answered, and then the connection closes."""
        self._deaf, self.cycle.keep_alive = True, False

    def _refuse_head(self) -> None:
        self._refuse(431, f"The URL and headers are too large: the limit is {MAX_HEAD:,} bytes.")

    def _refuse(self, status: int, message: str) -> None:
        self._deaf = True
        if self.transport.is_closing():
            return
        cycle = self.cycle
        if cycle is None or cycle.response_complete or (cycle.more_body and not cycle.response_started):
            head = b"content-type: text/plain\r\nconnection: close\r\ncontent-length: %d\r\n\r\n" % len(message)
            self.transport.write(STATUS_LINE[status] + head + message.encode())
        if cycle and not cycle.response_complete:
            cycle.disconnected = True
            cycle.message_event.set()
        self.transport.close()
