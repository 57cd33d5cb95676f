"""Each tunnel vendor's own program."""

import json
import shutil
from pathlib import Path
from string import Template
from typing import Any

from gateway.errors import OwnerError
from gateway.install import launchd
from gateway.install.steps import DEPLOY, Steps, interactive, run

_TAILSCALE_APP = "/Applications/Tailscale.app/Contents/MacOS/Tailscale"
_WAITING_FOR_OWNER = 600


def tailscale(steps: Steps, home: Path, upstream: str, host: str) -> str:
    """Tailscale keeps a `--bg` funnel running by itself, also after a restart."""
    program = _tailscale()
    status = _json(program, "status", "--json")
    name: str = ((status.get("Self") or {}).get("DNSName") or "").removesuffix(".")
    if status.get("BackendState") != "Running" or not name:
        raise OwnerError("Tailscale is not connected, or has no name for this Mac. Sign in, and turn on MagicDNS.")
    if funnel_is_open(name, upstream):
        return name
    served = _json(program, "funnel", "status", "--json")
    handlers = _handlers(served, name)
    in_use = any("443" in (each.get("TCP") or {}) for each in (served, *(served.get("Foreground") or {}).values()))
    if in_use and handlers not in ({"/": {"Proxy": each}} for each in (upstream, recorded(home).get("upstream"))):
        raise OwnerError(
            f"Tailscale already serves something else at https://{name}, which Funnel would replace or open to the "
            "whole internet. See `tailscale serve status`, and move that to another port first."
        )
    if steps.take(f"open a Tailscale Funnel to {upstream}"):
        # Shown, because the first time it prints a link at which to allow Funnel, and waits.
        seconds = _WAITING_FOR_OWNER if interactive() else 60
        run(program, "funnel", "--bg", "--yes", "--https=443", upstream, shown=True, seconds=seconds)
        if not funnel_is_open(name, upstream):
            raise OwnerError("Tailscale did not open the funnel. Allow Funnel for this Mac in its admin console.")
    return name


def funnel_is_open(host: str, upstream: str) -> bool:
    served = _json(_tailscale(), "funnel", "status", "--json")
    return _leads_to(served, host, upstream) and bool((served.get("AllowFunnel") or {}).get(f"{host}:443"))


def close_funnel(steps: Steps, host: str, upstream: str) -> None:
    if not (shutil.which("tailscale") or shutil.which(_TAILSCALE_APP)):
        return
    program = _tailscale()
    if _leads_to(_json(program, "funnel", "status", "--json"), host, upstream) and steps.take("close the funnel"):
        run(program, "funnel", "--yes", "--https=443", "--set-path=/", "off")


def cloudflare(steps: Steps, home: Path, upstream: str, host: str) -> str:
    program = _find("cloudflared", "brew install cloudflared")
    name, credentials = f"mac-gateway-{host.replace('.', '-')}", home / f"cloudflared-{host}.json"
    if not (Path.home() / ".cloudflared/cert.pem").exists() and steps.take("sign in to Cloudflare, in a browser"):
        if not interactive():
            raise OwnerError("Run `cloudflared tunnel login` first, and choose the domain.")
        run(program, "tunnel", "login", shown=True, seconds=_WAITING_FOR_OWNER)
    if not credentials.exists() and steps.take(f"get the Cloudflare tunnel {name}"):
        found = _json(program, "tunnel", "list", "--name", name, "--output", "json")
        if found and found[0].get("connections"):
            raise OwnerError(f"The tunnel {name} is running elsewhere. Stop it there, or choose another host name.")
        run(program, "tunnel", "token" if found else "create", "--credentials-file", credentials, name)
    tunnel = json.loads(credentials.read_bytes())["TunnelID"] if credentials.exists() else name
    config = _render("cloudflared.yml", tunnel=tunnel, credentials=str(credentials), hostname=host, upstream=upstream)
    changed = steps.write(home / "cloudflared.yml", config)
    # With --config, the owner's own ~/.cloudflared/config.yml cannot put another tunnel in its place.
    command = [program, "tunnel", "--config", str(home / "cloudflared.yml")]
    if (changed or recorded(home).get("host") != host) and steps.take(f"point {host} at the tunnel"):
        run(*command, "route", "dns", tunnel, host)
    launchd.TUNNEL.install(steps, restart=changed, command=[*command, "run"])
    return host


def ngrok(steps: Steps, home: Path, upstream: str, host: str) -> str:
    program, own = _find("ngrok", "brew install ngrok"), Path.home() / "Library/Application Support/ngrok/ngrok.yml"
    if not (own.exists() and b"authtoken" in own.read_bytes()):
        raise OwnerError(f"{own} holds no authtoken. Run `ngrok config add-authtoken TOKEN` first.")
    changed = steps.write(home / "ngrok.yml", _render("ngrok.yml", url=f"https://{host}", upstream=upstream))
    both = f"{own},{home / 'ngrok.yml'}"
    if not steps.dry:
        run(program, "config", "check", "--config", both)
    launchd.TUNNEL.install(steps, restart=changed, command=[program, "start", "--config", both, "mac-gateway"])
    return host


def recorded(home: Path) -> dict[str, str]:
    """The `vendor`, `host` and `upstream` of the tunnel that was last set up."""
    return json.loads((home / "tunnel.json").read_bytes()) if (home / "tunnel.json").exists() else {}


def _tailscale() -> str:
    in_app = not shutil.which("tailscale") and shutil.which(_TAILSCALE_APP)
    return in_app or _find("tailscale", "brew install --cask tailscale-app")


def _find(program: str, how: str) -> str:
    """Not resolved, since Homebrew's link outlives an upgrade and its target does not."""
    if found := shutil.which(program):
        return str(Path(found).absolute())
    raise OwnerError(f"{program} is not installed. With Homebrew: {how}")


def _json(*argv: str) -> Any:
    try:
        return json.loads(run(*argv) or "") or {}
    except ValueError:
        raise OwnerError(f"`{' '.join(argv)}` did not answer with JSON. Is it up to date?") from None


def _handlers(served: dict[str, Any], host: str) -> dict[str, Any]:
    return (served.get("Web") or {}).get(f"{host}:443", {}).get("Handlers") or {}


def _leads_to(served: dict[str, Any], host: str, upstream: str) -> bool:
    return bool(_handlers(served, host).get("/", {}).get("Proxy") == upstream)


def _render(name: str, **values: str) -> bytes:
    # A JSON string is a YAML string.
    quoted = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
    return Template((DEPLOY / "tunnels" / name).read_text("utf-8")).substitute(quoted).encode()
