"""A short route for ordinary `tools/call` and `tools/list` requests, which the SDK's own route makes slow.

It validates with the SDK's validators and answers only what it is sure of. Anything unusual, malformed or in
need of a stream is left to the SDK, and a differential test holds the two routes to the same answers.
"""

from functools import lru_cache
from typing import Any

import orjson
from mcp.shared.inbound import InboundModernRoute, classify_inbound_request
from mcp_types import DEFAULT_NEGOTIATED_VERSION, SERVER_INFO_META_KEY, CallToolRequestParams, PaginatedRequestParams
from mcp_types.methods import validate_client_request
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import BaseModel, ValidationError
from starlette.types import Send

from gateway.agents import Caller
from gateway.calls.listing import Listing, Listings
from gateway.calls.path import Calls
from gateway.protocol.handlers import CACHE_HINT, SERVER_INFO
from gateway.protocol.http import Headers, send_json
from gateway.protocol.lines import Lines, accepts

_PARAMS: dict[str, type[BaseModel]] = {"tools/call": CallToolRequestParams, "tools/list": PaginatedRequestParams}
_ORDINARY = frozenset({"name", "arguments", "_meta"})
_MODERN = {"resultType": "complete", "_meta": {SERVER_INFO_META_KEY: SERVER_INFO}}


class Direct:
    def __init__(self, calls: Calls, listings: Listings, lines: Lines) -> None:
        self._calls = calls
        self._listings = listings
        self._lines = lines

    async def answer(self, caller: Caller, headers: Headers, message: Any, send: Send) -> bool:
        """Whether the request has been answered. If not, nothing has been done."""
        version = self._version_if_ordinary(caller, headers, message)
        if version is None:
            return False
        modern = version not in HANDSHAKE_PROTOCOL_VERSIONS
        if message["method"] == "tools/list":
            result: object = _tool_list(self._listings.for_grant(caller.agent.grant), modern)
        else:
            params = message["params"]
            outcome = await self._calls.call(caller, params["name"], params.get("arguments") or {})
            structured = orjson.Fragment(outcome.json)
            result = {"content": outcome.content(), "structuredContent": structured, "isError": outcome.is_error}
            result = result | _MODERN if modern else result
        await send_json(send, orjson.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}))
        return True

    def _version_if_ordinary(self, caller: Caller, headers: Headers, message: Any) -> str | None:
        match message:
            case {"jsonrpc": "2.0", "id": request_id, "method": "tools/call" | "tools/list" as method}:
                params = message.get("params", {})
            case _:
                return None
        if not (
            (type(request_id) is str or (type(request_id) is int and abs(request_id) < 2**53))
            and len(message) == 3 + ("params" in message)
            and type(params) is dict
            and params.keys() <= _ORDINARY
            and headers.get("content-type", "").partition(";")[0] == "application/json"
            and accepts(headers.get("accept", ""))[0]
        ):
            return None
        version = headers.get("mcp-protocol-version", DEFAULT_NEGOTIATED_VERSION)
        if version not in HANDSHAKE_PROTOCOL_VERSIONS:
            route = classify_inbound_request(message, headers=headers)
            if not isinstance(route, InboundModernRoute) or ", " in headers.get("mcp-name", ""):
                return None
            may_elicit = "elicitation" in route.client_capabilities if type(route.client_capabilities) is dict else True
        elif session_id := headers.get("mcp-session-id"):
            peer = self._lines.peer(caller, session_id)
            if peer is None:
                return None
            may_elicit = peer.client_capabilities is not None and peer.client_capabilities.elicitation is not None
        else:
            may_elicit = False
        try:
            validate_client_request(method, version, params)
            _PARAMS[method].model_validate(params, by_name=False)
        except ValidationError:
            return None
        if method == "tools/call" and (may_elicit or "progressToken" in (params.get("_meta") or ())):
            return None
        return version


@lru_cache(maxsize=128)
def _tool_list(listing: Listing, modern: bool) -> orjson.Fragment:
    hints = {"ttlMs": CACHE_HINT.ttl_ms, "cacheScope": CACHE_HINT.scope, **_MODERN} if modern else {}
    return orjson.Fragment(orjson.dumps({"tools": listing.tools, **hints}))
