"""Plain ASGI helpers for the routes that do not go through Starlette."""

from collections.abc import Iterable

import orjson
from starlette.types import Receive, Send

MAX_BODY = 1024 * 1024
MAX_VALUES = 10_000
INVALID_REQUEST = -32600

Headers = dict[str, str]


class Refusal(Exception):
    """An HTTP error, sent in JSON-RPC's form so that a client can show its message."""

    def __init__(self, status: int, message: str, headers: Iterable[tuple[bytes, bytes]] = ()) -> None:
        self.status = status
        self.message = message
        self.headers = headers

    async def send(self, send: Send) -> None:
        body = {"jsonrpc": "2.0", "id": None, "error": {"code": INVALID_REQUEST, "message": self.message}}
        await send_json(send, orjson.dumps(body), self.status, self.headers)


def fold_headers(raw: Iterable[tuple[bytes, bytes]]) -> Headers:
    """A repeated header is joined with commas, so that no check can pass on just one of its values."""
    headers: Headers = {}
    for raw_name, raw_value in raw:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


async def read_body(headers: Headers, receive: Receive) -> bytes:
    body = bytearray()
    declared = int(headers.get("content-length", 0))
    while max(declared, len(body)) <= MAX_BODY:
        message = await receive()
        if message["type"] != "http.request":
            raise Refusal(400, "The connection closed before the body was complete.")
        body += message["body"]
        if not message.get("more_body") and len(body) <= MAX_BODY:
            return bytes(body)
    raise Refusal(413, f"The request body is too large: the limit is {MAX_BODY:,} bytes.")


def require_few_values(message: object) -> None:
    """A body of empty lists takes twenty times its size once parsed, for as long as its request stays open."""
    values = [message]
    for value in values:
        if isinstance(value, dict | list):
            if len(values) + len(value) > MAX_VALUES:
                raise Refusal(413, f"The request holds too many values: the limit is {MAX_VALUES:,}.")
            values += value.values() if isinstance(value, dict) else value


def replaying(body: bytes, receive: Receive) -> Receive:
    """A `receive` that gives a body which has already been read."""
    unread = [body]

    async def replay() -> dict[str, object]:
        return {"type": "http.request", "body": unread.pop()} if unread else dict(await receive())

    return replay


async def send_json(send: Send, body: bytes, status: int = 200, headers: Iterable[tuple[bytes, bytes]] = ()) -> None:
    fixed = (b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))
    await send({"type": "http.response.start", "status": status, "headers": [*fixed, *headers]})
    await send({"type": "http.response.body", "body": body})
