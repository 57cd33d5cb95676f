"""The four grants. Authlib checks each request, and `_Grant` issues the tokens in one transaction."""

import logging
from typing import Any

from authlib.oauth2.rfc6749 import InvalidGrantError, JsonResponse, OAuth2Request, grants
from authlib.oauth2.rfc7636 import CodeChallenge
from authlib.oauth2.rfc8628 import DeviceCodeGrant, DeviceCredentialDict

from gateway import clock
from gateway.agents import Agent
from gateway.oauth.clients import OAuthClient
from gateway.oauth.discovery import AUTH_METHODS
from gateway.store.connections import ACCESS_SECONDS, Connection
from gateway.store.pairings import Pairing
lazy from gateway.oauth.server import Server

logger = logging.getLogger(__name__)

POLL_SECONDS = 5


class RequiredS256(CodeChallenge):
    SUPPORTED_CODE_CHALLENGE_METHOD = ["S256"]  # noqa: RUF012

    def is_code_challenge_required(self, request: OAuth2Request[Any, Any]) -> bool:
        return True

    def get_authorization_code_challenge_method(self, authorization_code: Any) -> str:
        return "S256"


class _Grant(grants.BaseGrant[OAuthClient, Agent]):
    TOKEN_ENDPOINT_AUTH_METHODS = AUTH_METHODS
    server: Server

    def admit(self, agent_id: int | None) -> Agent:
        assert agent_id is not None
        agent = self.server.store.agents.get(agent_id)
        if (standing := agent.standing(clock.now())) in ("revoked", "expired"):
            raise InvalidGrantError(f"This agent is {standing}. Connect again.")
        self.server.allowances.charge("tokens for this agent", agent.id)
        return agent

    def connect(self, pairing: Pairing) -> JsonResponse:
        store, agent = self.server.store, self.admit(pairing.agent_id)
        with store.db.transaction():
            store.pairings.spend(pairing)
            return self.issue(agent, store.connections.begin(pairing, agent))

    def issue(self, agent: Agent, connection: Connection | None) -> JsonResponse:
        connections = self.server.store.connections
        token = {
            "access_token": connections.access_token(agent.id, self.client.get_client_id(), connection),
            "token_type": "Bearer",
            "expires_in": ACCESS_SECONDS,
            "scope": " ".join(agent.grant.scopes),
        }
        return JsonResponse(token | ({"refresh_token": connections.refresh_token(connection)} if connection else {}))


class _Code:
    def __init__(self, pairing: Pairing) -> None:
        assert pairing.callback is not None
        self.pairing, self.callback, self.code_challenge = pairing, pairing.callback, pairing.callback.challenge

    def get_redirect_uri(self) -> str | None:
        return self.callback.uri if self.callback.named else None


class CodeGrant(_Grant, grants.AuthorizationCodeGrant[OAuthClient, Agent, Any]):
    server: Server

    def validate_authorization_request_payload(self, redirect_uri: str) -> None:
        self.request.check_resource(self.server.settings)

    def query_authorization_code(self, code: str, client: OAuthClient) -> _Code | None:
        pairing = self.server.store.pairings.with_authorization(code)
        return _Code(pairing) if pairing and pairing.client_id == client.stored.id and not pairing.expired else None

    def create_token_response(self) -> JsonResponse:
        pairing = self.request.authorization_code.pairing
        # Only now that the verifier has passed, or anyone who saw a spent code could end the connection.
        if pairing.status == "spent":
            reason = "An authorization code was used twice, so the tokens that it had bought were revoked."
            self.server.store.connections.end(pairing.id, "code_replayed", reason)
            raise InvalidGrantError("That code has been used. Connect again.")
        return self.connect(pairing)


class RefreshGrant(_Grant, grants.RefreshTokenGrant[OAuthClient, Agent, Any]):
    server: Server

    def validate_token_request(self) -> None:
        """Unlike Authlib's, this passes over `scope`: a token always has its agent's grant, and no more."""
        client = self.request.client = self.authenticate_token_endpoint_client()
        connection = self.server.store.connections.of(self.request.form.get("refresh_token", ""))
        if connection is None or connection.client_id != client.stored.id:
            raise InvalidGrantError("That refresh token is unknown, expired or revoked. Connect again.")
        self.request.refresh_token = connection

    def create_token_response(self) -> JsonResponse:
        store, connection = self.server.store, self.request.refresh_token
        standing = store.connections.standing(self.request.form["refresh_token"])
        if standing == "replayed":
            reason = (
                f"The tokens of {store.agents.get(connection.agent_id).name} were revoked: a refresh token was used"
                " more than ten minutes after it had been replaced, so someone else may hold a copy."
                " If you trust the client, connect it again and pick this agent."
            )
            store.connections.end_after_replay(connection, reason)
            logger.warning("%s", reason)
            raise InvalidGrantError("That refresh token was replaced, and so all tokens are revoked. Connect again.")
        agent = self.admit(connection.agent_id)
        with store.db.transaction():
            if standing == "current":
                store.connections.rotate(connection)
            return self.issue(agent, connection)


class _Device(DeviceCredentialDict):
    def __init__(self, pairing: Pairing) -> None:
        super().__init__(client_id=pairing.client_id, user_code=pairing.code)
        self.pairing = pairing

    def is_expired(self) -> bool:
        return self.pairing.expired


class DeviceGrant(_Grant, DeviceCodeGrant[OAuthClient, Any, _Device]):
    server: Server

    def query_device_credential(self, device_code: str) -> _Device | None:
        pairing = self.server.store.pairings.held_by(device_code)
        self.request.credential = _Device(pairing) if pairing and pairing.callback is None else None
        device: _Device | None = self.request.credential
        return device

    def query_user_grant(self, user_code: str) -> tuple[None, bool] | None:
        status = self.request.credential.pairing.status
        return None if status == "waiting" else (None, status == "allowed")

    def should_slow_down(self, credential: _Device) -> bool:
        # A second's slack, for a poll that the network held up.
        if clock.now() - credential.pairing.polled_at < POLL_SECONDS - 1:
            return True
        self.server.store.pairings.polled(credential.pairing)
        return False

    def create_token_response(self) -> JsonResponse:
        return self.connect(self.request.credential.pairing)


class CredentialsGrant(_Grant, grants.ClientCredentialsGrant[OAuthClient, Agent]):
    server: Server

    def create_token_response(self) -> JsonResponse:
        agent = self.admit(self.client.stored.agent_id)
        with self.server.store.db.transaction():
            return self.issue(agent, None)
