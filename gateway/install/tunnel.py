"""Opening and closing the tunnel, and keeping `public_url` in step with it."""

import json
import re
from pathlib import Path
from urllib.parse import urlsplit

from gateway.errors import OwnerError
from gateway.install import launchd, vendors
from gateway.install.config import set_public_url
from gateway.install.steps import Steps, ask
from gateway.settings import Settings, origin

VENDORS = {"tailscale": vendors.tailscale, "cloudflare": vendors.cloudflare, "ngrok": vendors.ngrok}
_WHERE = {
    "cloudflare": "a name under a domain of yours on Cloudflare, such as mac.example.com",
    "ngrok": "your domain from https://dashboard.ngrok.com/domains",
}
_REDO = (
    "  The address was {old}. Passkeys and clients are bound to it, so:\n"
    "  - enrol a passkey at the new one, and turn on notifications there (`mac-gateway open --public`);\n"
    "  - give each client the new URL (`mac-gateway connect CLIENT`). Those that use OAuth ask for consent again."
)


def open_tunnel(steps: Steps, settings: Settings, vendor: str, hostname: str | None) -> str:
    """Gives the public address. The earlier tunnel is closed only once this one is set up."""
    home, upstream, before = settings.home, f"http://127.0.0.1:{settings.port}", vendors.recorded(settings.home)
    host = VENDORS[vendor](steps, home, upstream, _host(vendor, hostname, before))
    if vendor == "tailscale":
        launchd.TUNNEL.uninstall(steps)
    elif before.get("vendor") == "tailscale":
        vendors.close_funnel(steps, before["host"], before["upstream"])
    steps.write(home / "tunnel.json", json.dumps({"vendor": vendor, "host": host, "upstream": upstream}).encode())
    url = f"https://{host}"
    if settings.public_url != url:
        set_public_url(steps, home, url)
        if settings.public_url:
            print(_REDO.format(old=settings.public_url))
    return url


def stop_tunnel(steps: Steps, home: Path) -> None:
    """Leaves the record, from which the next setup opens the same tunnel."""
    launchd.TUNNEL.uninstall(steps)
    if (before := vendors.recorded(home)).get("vendor") == "tailscale":
        vendors.close_funnel(steps, before["host"], before["upstream"])


def forget_tunnel(steps: Steps, settings: Settings) -> None:
    stop_tunnel(steps, settings.home)
    if settings.public_url == f"https://{vendors.recorded(settings.home).get('host')}":
        set_public_url(steps, settings.home, None)
    steps.remove(settings.home / "tunnel.json")


def _host(vendor: str, typed: str | None, before: dict[str, str]) -> str:
    if vendor == "tailscale":
        if typed:
            raise OwnerError("Tailscale names the Mac itself, so leave out --hostname.")
        return ""
    typed = typed or (before["host"] if before.get("vendor") == vendor else ask(f"Host name ({_WHERE[vendor]}):"))
    if not typed:
        raise OwnerError(f"Give --hostname: {_WHERE[vendor]}. Passkeys and clients need a name that lasts.")
    return host_name(typed)


def host_name(typed: str) -> str:
    """From a name or a pasted address."""
    try:
        host = urlsplit(origin(typed if "://" in typed else f"https://{typed.strip()}")).netloc.removesuffix(".")
    except ValueError as error:
        raise OwnerError(f"--hostname cannot be {typed[:80]!r}: {error}.") from None
    if not re.fullmatch(r"([a-z0-9][a-z0-9-]*\.)+[a-z][a-z0-9-]*", host):
        raise OwnerError(f"--hostname cannot be {typed[:80]!r}: it should be a name such as mac.example.com.")
    return host
