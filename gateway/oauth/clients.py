"""A stored client as Authlib sees it, and authentication by `private_key_jwt`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from authlib.oauth2.rfc6749 import ClientMixin, InvalidClientError, OAuth2Request
from authlib.oauth2.rfc7523 import JWTBearerClientAssertion
from joserfc.errors import JoseError
from joserfc.jwk import KeySet

from gateway import clock
from gateway.oauth import redirects
from gateway.oauth.discovery import ALGORITHMS
from gateway.store.clients import Client, Clients

MAX_ASSERTION_SECONDS = 3600
MAX_KEYS = 20
_RSA_LENGTHS = {"n": 1368, "e": 8}
"""In base64."""


@dataclass
class OAuthClient(ClientMixin):
    stored: Client

    def get_client_id(self) -> str:
        return self.stored.id

    def get_default_redirect_uri(self) -> str | None:
        uris = self.stored.metadata.redirect_uris
        return uris[0] if len(uris) == 1 else None

    def get_allowed_scope(self, scope: str | None) -> str:
        """Any scope may be asked for. What the agent gets is the owner's choice alone."""
        return scope or ""

    def check_redirect_uri(self, redirect_uri: str) -> bool:
        return redirects.matches(redirect_uri, self.stored.metadata.redirect_uris)

    def check_client_secret(self, client_secret: str) -> bool:
        return self.stored.has_secret(client_secret)

    def check_endpoint_auth_method(self, method: str, endpoint: str) -> bool:
        return method in self.stored.metadata.auth_methods

    def check_response_type(self, response_type: str) -> bool:
        return response_type == "code"

    def check_grant_type(self, grant_type: str) -> bool:
        return grant_type in self.stored.metadata.grant_types


class PrivateKeyJWT(JWTBearerClientAssertion[OAuthClient]):
    CLIENT_AUTH_METHOD = "private_key_jwt"
    ALGORITHMS = ALGORITHMS

    def __init__(self, clients: Clients, url: str) -> None:
        super().__init__()
        self._clients = clients
        self._url = url
        self._keys: Any = None

    def __call__(
        self, query_client: Callable[[str], OAuthClient | None], request: OAuth2Request[OAuthClient, Any]
    ) -> OAuthClient | None:
        # Authlib cannot wait, so the keys were fetched when the request was read.
        self._keys = request.keys
        try:
            return super().__call__(query_client, request)
        except JoseError, ValueError, TypeError, LookupError, AttributeError, RecursionError:
            raise InvalidClientError("The client's assertion or its keys are malformed.") from None

    def resolve_client_jwks(self, client: OAuthClient) -> KeySet | None:
        """A stranger chooses these. Importing one large private key would keep the event loop busy for hours."""
        if not self._keys:
            return None
        keys = self._keys["keys"]
        if len(keys) > MAX_KEYS or any("d" in key for key in keys):
            raise InvalidClientError(f"The client must publish at most {MAX_KEYS} keys, and no private one.")
        if any(len(key.get(part, "")) > most for key in keys for part, most in _RSA_LENGTHS.items()):
            raise InvalidClientError("An RSA key can have at most 8192 bits, and its exponent 48.")
        return KeySet.import_key_set({"keys": keys})

    def get_audiences(self) -> list[str]:
        return [self._url + path for path in ("", "/", "/oauth/token", "/oauth/revoke", "/oauth/device_authorization")]

    def validate_jti(self, claims: dict[str, Any], jti: str) -> bool:
        if not claims["exp"] <= clock.now() + MAX_ASSERTION_SECONDS + self.leeway:
            raise InvalidClientError("The assertion must expire within an hour.")
        client = self._clients.get(claims["sub"])
        # A stranger's assertion buys nothing but a pairing code, and must not cost a row.
        if client is None or not client.allowed:
            return True
        return self._clients.spend_assertion(client.id, str(jti), claims["exp"] + self.leeway)
