"""Which redirect URIs a client may have, and which of them a request matches."""

import re
from urllib.parse import urlsplit

from gateway.oauth.refusals import Refused
from gateway.store.pairings import LOOPBACK

MAX_LENGTH = 500
# No user name, backslash or escape in the authority, so that a browser reads the host that the owner was shown.
_URI = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]*):"
    r"(//(?P<host>[a-z0-9._-]*|\[[0-9a-f:]+\])(:(?P<port>[0-9]{1,5}))?(?=[/?]|$)|(?=/(?!/)))"
    r"[!$-\[\]-~]*",
    re.IGNORECASE | re.ASCII,
)
_NOT_APPS = re.compile(
    "javascript|vbscript|data|blob|file|filesystem|about|view-source|intent|chrome|wss?|s?ftps?|smb|afp|nfs|ssh|telnet|vnc"
)


def fault(uri: str) -> str | None:
    parts = _URI.fullmatch(uri) if len(uri) <= MAX_LENGTH else None
    if parts is None or int(parts["port"] or 0) > 65535 or not _splits(uri):
        return f"must be a plain absolute URI of up to {MAX_LENGTH} characters, with no user name or fragment"
    scheme, host = parts["scheme"].lower(), urlsplit(uri).hostname
    if _NOT_APPS.fullmatch(scheme) or (scheme == "http" and host not in LOOPBACK) or (scheme == "https" and not host):
        return "must use https, http on loopback, or an app's own scheme"
    return None


def check(uri: str) -> None:
    if reason := fault(uri):
        raise Refused("invalid_redirect_uri", f"The redirect URI {uri[:100]} {reason}.")


def matches(uri: str, registered: list[str]) -> bool:
    """Exactly, except that a program on loopback takes whichever port is free (RFC 8252)."""
    return fault(uri) is None and _without_port(uri) in map(_without_port, registered)


def is_loopback(uri: str) -> bool:
    """For a URI without fault, in which plain http can mean nothing else."""
    return urlsplit(uri).scheme == "http"


def _without_port(uri: str) -> object:
    parts = urlsplit(uri)
    return (parts.hostname, parts.path or "/", parts.query) if is_loopback(uri) else uri


def _splits(uri: str) -> bool:
    try:
        urlsplit(uri)
    except ValueError:
        return False
    return True
