"""A request's parameters as Authlib reads them, and the two that are ours to check: `scope` and `resource`."""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson
from authlib.oauth2.rfc6749 import OAuth2Payload, OAuth2Request
from authlib.oauth2.rfc6749.util import extract_basic_authorization
from starlette.requests import Request

from gateway.agents import SCOPES, Tier
from gateway.oauth.discovery import RESOURCE_PATHS
from gateway.oauth.refusals import Refused
from gateway.settings import Settings


class _Payload(OAuth2Payload):
    def __init__(self, pairs: Iterable[tuple[str, object]]) -> None:
        self._all: dict[str, list[str]] = {}
        for name, value in pairs:
            # RFC 6749: a parameter without a value counts as left out.
            if isinstance(value, str) and value and value not in self._all.get(name, []):
                self._all.setdefault(name, []).append(value)
        if repeated := [name for name, values in self._all.items() if len(values) > 1 and name != "resource"]:
            raise Refused("invalid_request", f"The parameter {repeated[0][:40]} is given more than once.")
        self._first = {name: values[0] for name, values in self._all.items()}

    @property
    def data(self) -> Mapping[str, str]:
        return self._first

    @property
    def datalist(self) -> Mapping[str, list[str]]:
        return self._all


class Parameters(OAuth2Request[Any, Any]):
    def __init__(self, request: Request, url: str, pairs: Iterable[tuple[str, object]]) -> None:
        super().__init__(request.method, url + request.scope["path"], headers=request.headers)
        self.payload = _Payload(pairs)
        self.keys: dict[str, Any] | None = None
        """The published keys of the client that signed this request's assertion."""

    @classmethod
    async def posted(cls, request: Request, url: str) -> Parameters:
        """From a form, or from the JSON that some clients send instead."""
        if request.headers.get("content-type", "").lower().startswith("application/json"):
            pairs = list((await json_object(request)).items())
        else:
            pairs = list((await request.form(max_files=0)).multi_items())
        # A public client may name itself only in the header, with an empty password.
        return cls(request, url, [*pairs, ("client_id", extract_basic_authorization(request.headers)[0])])

    @property
    def form(self) -> Mapping[str, str]:
        return self.payload.data

    @property
    def tiers(self) -> frozenset[Tier]:
        """Those that `scope` names. Other words, such as `openid` and `offline_access`, are passed over."""
        words = (self.payload.scope or "").lower().replace(",", " ").replace("+", " ").split()
        return frozenset(tier for tier in SCOPES if tier in words)

    def check_resource(self, settings: Settings) -> None:
        """RFC 8707. Tokens work only here, so a client that wants one for another server has been misled."""
        origins = [settings.url, f"{settings.url}:443" if settings.public_url else f"http://127.0.0.1:{settings.port}"]
        ours = {origin + path for origin in origins for path in RESOURCE_PATHS}
        if any(resource.lower() not in ours for resource in self.payload.datalist.get("resource", [])):
            raise Refused("invalid_target", f"This server issues tokens only for {settings.url}/mcp.")


async def json_object(request: Request) -> dict[str, Any]:
    try:
        body = orjson.loads(await request.body())
    except orjson.JSONDecodeError:
        body = None
    if not isinstance(body, dict):
        raise Refused("invalid_request", "The body must be a JSON object.")
    return body
