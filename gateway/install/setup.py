"""`setup` and `tunnel`, from start to finish. Each step looks first, and changes only what differs."""

from gateway.home import make_private
from gateway.install import guide, hammerspoon, launchd, runtime, service, tunnel, vendors
from gateway.install.config import service_home, service_settings
from gateway.install.steps import Steps, ask
from gateway.settings import Settings
from gateway.workers.mac import SOCKET

_CHOICES = """\
  Agents elsewhere reach the Mac through a tunnel. Its name should last: passkeys and clients are bound to it.
    tailscale   a free, lasting name, and traffic is decrypted only on this Mac (recommended)
    cloudflare  a name under your own domain
    ngrok       the domain that comes with your account"""


def set_up(steps: Steps, vendor: str | None, hostname: str | None, keep_awake: bool | None) -> None:
    settings = _begin(steps)
    service.refuse_rival(settings)
    print("Hammerspoon")
    reload = hammerspoon.install(steps, settings.home / SOCKET)
    print("Service")
    service.install(steps, settings, restart=runtime.install(steps, settings.home) or service.is_stale(settings))
    if keep_awake:
        launchd.AWAKE.install(steps)
    elif keep_awake is not None:
        launchd.AWAKE.uninstall(steps)
    if not steps.dry:
        service.wait_until_ready(settings)
        print(f"  It is running at {settings.local_url}, and starts when you log in.")
        print("Permissions")
        guide.permissions(settings, reload)
    print("Tunnel")
    if vendor := vendor or _vendor(steps, settings):
        settings = _change_tunnel(steps, settings, vendor, hostname)
    if steps.dry:
        print("Nothing was changed. A real run goes on to macOS's permissions and a passkey.")
    else:
        print("Passkey")
        guide.passkey(settings)
        guide.farewell(settings)


def change_tunnel(steps: Steps, vendor: str, hostname: str | None) -> None:
    settings = _change_tunnel(steps, _begin(steps), vendor, hostname)
    if steps.dry:
        print("Nothing was changed.")
    elif vendor == "off":
        print("No tunnel of the gateway's is running. Any name that you have with the vendor stays yours.")
    else:
        print(f"Agents connect to {settings.url}/mcp. Check the way there with `mac-gateway doctor`.")


def uninstall(steps: Steps) -> None:
    """Reads no settings, so that a broken config.toml does not stand in its way."""
    home = service_home()
    for job in (launchd.GATEWAY, launchd.AWAKE):
        job.uninstall(steps)
    hammerspoon.uninstall(steps)
    steps.remove(runtime.folder(home))
    tunnel.stop_tunnel(steps, home)
    print(
        "Nothing was changed."
        if steps.dry
        else f"Uninstalled. Your settings, agents, passkeys and audit log are still in {home}.\n"
        "Reload Hammerspoon's config, and take back Python's permissions in System Settings > Privacy & Security."
    )


def _begin(steps: Steps) -> Settings:
    settings = service_settings()
    if not steps.dry:
        launchd.require()
        make_private(settings.home)
    return settings


def _vendor(steps: Steps, settings: Settings) -> str | None:
    before = vendors.recorded(settings.home)
    if before and settings.public_url == f"https://{before['host']}":
        return before["vendor"]
    if settings.public_url:
        print(f"  {settings.public_url} is set in config.toml, and its tunnel is yours to run.")
        return None
    print(_CHOICES)
    while not steps.dry and (answer := (ask("Which one? (Enter for none)") or "").lower()):
        if answer in tunnel.VENDORS:
            return answer
    print("  There is none yet. Add one with `mac-gateway tunnel tailscale`, or another of these.")
    return None


def _change_tunnel(steps: Steps, settings: Settings, vendor: str, hostname: str | None) -> Settings:
    if vendor == "off":
        tunnel.forget_tunnel(steps, settings)
    else:
        print(f"  The public address is {tunnel.open_tunnel(steps, settings, vendor, hostname)}")
    changed = service_settings()
    if changed.public_url != settings.public_url:
        if not launchd.GATEWAY.file.exists():
            print("  Start the gateway again, or run `mac-gateway setup`, for it to take the new address.")
        elif steps.take("restart the gateway"):
            service.restart(changed)
    return changed
