"""The well-known documents: RFC 9728 for the resource, and RFC 8414 for the authorization server."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from gateway.agents import SCOPES
from gateway.console.site import Site
from gateway.store.clients import SECRET_METHODS

DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
CONSENT_GRANTS = ["authorization_code", "refresh_token", DEVICE_GRANT]
AUTH_METHODS = ["private_key_jwt", *SECRET_METHODS, "none"]
"""In the order in which they are tried, so that a bad assertion or secret is not taken for none."""
ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "Ed25519"]
RESOURCE_PATHS = ("", "/", "/mcp", "/mcp/", "/sse")


async def resource(request: Request) -> Response:
    url, path = _address(request)
    document = {
        # At the root too: Gemini CLI compares this, byte for byte, with the URL that it was given.
        "resource": url + (path if path.strip("/") else "/mcp"),
        "resource_name": "mac-gateway",
        "authorization_servers": [url],
        "scopes_supported": list(SCOPES),
        "bearer_methods_supported": ["header"],
    }
    return JSONResponse(document)


async def server(request: Request) -> Response:
    url, _ = _address(request)
    document = {
        "issuer": url,
        "authorization_endpoint": f"{url}/oauth/authorize",
        "token_endpoint": f"{url}/oauth/token",
        "registration_endpoint": f"{url}/oauth/register",
        "revocation_endpoint": f"{url}/oauth/revoke",
        "device_authorization_endpoint": f"{url}/oauth/device_authorization",
        "scopes_supported": list(SCOPES),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": [*CONSENT_GRANTS, "client_credentials"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": AUTH_METHODS,
        "token_endpoint_auth_signing_alg_values_supported": ALGORITHMS,
        "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
        "revocation_endpoint_auth_signing_alg_values_supported": ALGORITHMS,
        "authorization_response_iss_parameter_supported": True,
        "client_id_metadata_document_supported": True,
    }
    return JSONResponse(document)


def _address(request: Request) -> tuple[str, str]:
    if request.path_params["path"] not in RESOURCE_PATHS:
        raise HTTPException(404, "There is no such resource. Agents connect to /mcp.")
    return Site.of(request).settings.url, request.path_params["path"]
