"""The guard for URLs that agents open. It reads them as browsers do, and looks nothing up on the network."""

import ipaddress
import plistlib
import re
import socket
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote

from pydantic_core import Url, ValidationError

from gateway.errors import CallError
from gateway.rules import Subject
from gateway.settings import Settings

MAX_LENGTH = 8000

_WITHOUT_SCHEME = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)")
_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?|\[[0-9a-f:]+\]")
_WRAPPERS = re.compile(r"^\s*((view-source|blob|filesystem):)+", re.IGNORECASE)
_SYSTEM_NAMES = Path("/Library/Preferences/SystemConfiguration/preferences.plist")


def checked_url(typed: str, settings: Settings) -> str:
    """The URL to show the owner and to open, in a form that every parser reads alike. Never use `typed` again."""
    text = typed.strip()
    if len(text) > MAX_LENGTH:
        raise CallError("invalid_arguments", f"The URL is longer than {MAX_LENGTH:,} characters.", "Shorten it.")
    url = _parse(f"https://{text}" if _WITHOUT_SCHEME.match(text) else text)
    if url is not None and url.scheme not in ("http", "https"):
        raise CallError("not_allowed", "Only http and https URLs can be opened.", "Start it with https://.")
    if url is None or not _HOST.fullmatch(url.host or ""):
        raise CallError("invalid_arguments", "That is not a valid URL.", "Give one such as https://example.com/.")
    if _is_this_mac(_host(url)) or _is_public_host(url, settings):
        raise CallError("not_allowed", "The gateway and this Mac's own addresses cannot be opened.", "Ask the owner.")
    if url.username or url.password:
        message = "A URL with a user name or password can disguise its host."
        raise CallError("not_allowed", message, "Leave out the part before the @.")
    # Browsers leave characters such as | and a lone % as they are, but macOS's URL parser rejects them.
    start = f"{_origin(url)}/"
    rest, mark, fragment = str(url).removeprefix(start).partition("#")
    return start + _escaped(rest) + mark + _escaped(fragment)


def origin(url: str) -> str | None:
    """As a page's `location.origin` gives it. None for anything but a web page."""
    parsed = _parse(url)
    return _origin(parsed) if parsed is not None and parsed.scheme in ("http", "https") else None


def host_subject(url: str) -> Subject:
    """For `Plan.subjects`. What has no host, such as a blank tab, is named by its scheme."""
    parsed = _parse(url)
    return Subject("host", _host(parsed) or f"{parsed.scheme}:" if parsed else "about:")


def is_gateway_page(url: str, settings: Settings) -> bool:
    """Whether a tab, bookmark or history entry must be hidden from agents."""
    parsed = _parse(_WRAPPERS.sub("", url))
    if parsed is None:
        return False
    # With port 0 the system chose one, so it could be any.
    return _is_public_host(parsed, settings) or (settings.port in (0, parsed.port) and _is_this_mac(_host(parsed)))


def _parse(text: str) -> Url | None:
    try:
        return Url(text)
    except ValidationError, UnicodeError:
        return None


def _origin(url: Url) -> str:
    port = "" if url.port == {"http": 80, "https": 443}[url.scheme] else f":{url.port}"
    return f"{url.scheme}://{url.host}{port}"


def _escaped(text: str) -> str:
    return quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", text), safe="%/?:@!$&'()*+,;=")


def _host(url: Url) -> str:
    """One spelling for each host. The parser has already settled case, width, escapes and the forms of IPv4."""
    host = (url.host or "").rstrip(".")
    if not host.startswith("["):
        return host
    address = ipaddress.IPv6Address(host[1:-1])
    if 1 < int(address) < 2**32:
        return str(ipaddress.IPv4Address(int(address)))
    return str(address.ipv4_mapped or address)


def _is_public_host(url: Url, settings: Settings) -> bool:
    public = _parse(settings.public_url or "")
    # A public_url on loopback says nothing about the Mac's other local servers.
    return (
        public is not None
        and _host(url) == _host(public)
        and (url.port == public.port or not _is_this_mac(_host(public)))
    )


def _is_this_mac(host: str) -> bool:
    if host in ("::", "::1", "localhost.localdomain") or f".{host}".endswith(".localhost"):
        return True
    if re.fullmatch(r"(127|0)(\.\d+){3}", host):
        return True
    name = socket.gethostname().lower()
    return host in (
        name,
        *(each + end for each in (name.partition(".")[0], *_bonjour_name()) for end in ("", ".local")),
    )


@cache
def _bonjour_name() -> tuple[str, ...]:
    """A network can give the Mac another host name, while this one still leads to it."""
    with suppress(OSError, KeyError):
        return (plistlib.loads(_SYSTEM_NAMES.read_bytes())["System"]["Network"]["HostNames"]["LocalHostName"].lower(),)
    return ()
