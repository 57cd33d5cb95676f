"""Reading what a client says of itself, in a registration or in a Client ID Metadata Document."""

from typing import Any

import orjson
from pydantic import BaseModel, Field, ValidationError

from gateway.oauth import redirects
from gateway.oauth.discovery import AUTH_METHODS, CONSENT_GRANTS, DEVICE_GRANT
from gateway.oauth.refusals import Refused
from gateway.store.clients import SECRET_METHODS, Metadata

MAX_NAME = 100
MAX_KEYS = 8192


class _Claims(BaseModel):
    """Only what the gateway uses. Anything else, such as `scope` or `application_type`, can say what it likes."""

    client_name: str | None = None
    redirect_uris: list[str] | None = Field(default=None, max_length=16)
    grant_types: list[str] | None = None
    token_endpoint_auth_method: str | None = None
    token_endpoint_auth_methods_supported: list[str] | None = None
    jwks: dict[str, Any] | None = None
    jwks_uri: str | None = Field(default=None, max_length=redirects.MAX_LENGTH)


def of_registration(body: object) -> Metadata:
    claims = _read(body)
    method = claims.token_endpoint_auth_method
    if not method:
        # RFC 7591 gives it a secret, which a client that never asked for one often does not send.
        return _metadata(claims, [*SECRET_METHODS, "none"], CONSENT_GRANTS)
    if method not in AUTH_METHODS:
        raise _invalid(f"token_endpoint_auth_method must be one of {', '.join(AUTH_METHODS)}")
    methods = sorted(SECRET_METHODS, key=lambda each: each != method) if method in SECRET_METHODS else [method]
    return _metadata(claims, methods, CONSENT_GRANTS)


def of_document(url: str, body: dict[str, Any]) -> Metadata:
    claims = _read(body)
    if body.get("client_id") != url:
        raise _invalid("the document's client_id must be its own URL")
    named = [claims.token_endpoint_auth_method, *(claims.token_endpoint_auth_methods_supported or [])]
    usable = [method for method in AUTH_METHODS if method in named and method not in SECRET_METHODS]
    methods = usable if any(named) else ["none"]
    if not methods or "client_secret" in body:
        raise _invalid("a published client has no secret, and authenticates with none or private_key_jwt")
    # No redirect ties the device grant to the document's publisher, so the document has to ask for it.
    grants = [grant for grant in CONSENT_GRANTS if grant != DEVICE_GRANT or grant in (claims.grant_types or [])]
    return _metadata(claims, methods, grants)


def _read(body: object) -> _Claims:
    try:
        return _Claims.model_validate(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise _invalid(f"{first['loc'][0]}: {first['msg']}" if first["loc"] else "it must be a JSON object") from None


def _metadata(claims: _Claims, methods: list[str], grants: list[str]) -> Metadata:
    if claims.grant_types and not set(claims.grant_types) & set(CONSENT_GRANTS):
        raise _invalid("use authorization_code or the device grant. Only the owner creates client_credentials clients")
    if not claims.redirect_uris and DEVICE_GRANT not in (claims.grant_types or []):
        raise Refused("invalid_redirect_uri", "redirect_uris is needed, except for the device grant.")
    for uri in claims.redirect_uris or []:
        redirects.check(uri)
    if methods == ["private_key_jwt"] and not (claims.jwks or claims.jwks_uri):
        raise _invalid("private_key_jwt needs jwks or jwks_uri")
    if not _fits(claims.jwks):
        raise _invalid(f"jwks must be a key set of at most {MAX_KEYS} bytes. Use jwks_uri")
    name = " ".join((claims.client_name or "").split())[:MAX_NAME] or "Unnamed client"
    return Metadata(name, methods, grants, claims.redirect_uris or [], claims.jwks, claims.jwks_uri)


def _fits(keys: dict[str, Any] | None) -> bool:
    try:
        # Nested as it will be stored, since orjson reads deeper than it writes.
        return len(orjson.dumps([keys])) <= MAX_KEYS
    except orjson.JSONEncodeError:
        return False


def _invalid(reason: str) -> Refused:
    return Refused("invalid_client_metadata", f"The client's metadata cannot be used: {reason}.")
