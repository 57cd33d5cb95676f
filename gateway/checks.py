"""Whether the workers, the permissions and the tunnel are in order, each with its fix. No check makes macOS prompt."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

lazy import httpx2

from gateway import clock
from gateway.disk import is_there
from gateway.errors import CallError
from gateway.settings import Settings
from gateway.store import Store
from gateway.workers.mac import Mac

State = Literal["ok", "warning", "fault", "unknown"]

SECONDS = 4
NOBODY = 0
"""The agent id under which the gateway's own requests queue at a worker."""

_PRIVACY = "System Settings > Privacy & Security"
_WORKERS = {"hammerspoon": "Hammerspoon", "applescript": "AppleScript"}
_WORKER_STATES: dict[str, State] = {"ready": "ok", "busy": "warning", "unavailable": "fault"}
_OF_HAMMERSPOON = {
    "accessibility": ("Accessibility", "move windows and read the labels of controls"),
    "screenRecording": ("Screen Recording", "take screenshots"),
}


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    state: State
    detail: str
    fix: str = ""


@dataclass(frozen=True, slots=True)
class Subject:
    """The running gateway, as far as checks need it."""

    settings: Settings
    store: Store
    mac: Mac


async def run_checks(subject: Subject) -> dict[str, list[Check]]:
    found = await asyncio.gather(*(group(subject) for group in GROUPS.values()))
    return dict(zip(GROUPS, found, strict=True))


async def workers(subject: Subject) -> list[Check]:
    return [
        Check(_WORKERS.get(name, name), _WORKER_STATES[health.state], health.detail or "Ready.", health.fix)
        for name, health in subject.mac.health().items()
    ]


async def permissions(subject: Subject) -> list[Check]:
    of_hammerspoon, disk = await asyncio.gather(_hammerspoon_permissions(subject.mac), _full_disk_access(subject.mac))
    return [*of_hammerspoon, disk, _automation(subject.store)]


async def tunnel(subject: Subject) -> list[Check]:
    name, url, port = "Public address", subject.settings.public_url, subject.settings.port
    if url is None:
        fix = f"Run `mac-gateway tunnel tailscale`, or point a tunnel at 127.0.0.1:{port} and set `public_url` to it."
        return [Check(name, "warning", "None is set, so only this Mac can reach the gateway.", fix)]
    restart = f"Start the tunnel, check that it forwards to 127.0.0.1:{port}, and that `public_url` is its address."
    try:
        async with asyncio.timeout(SECONDS), await asyncio.to_thread(httpx2.AsyncClient) as client:
            response = await client.get(f"{url}/healthz")
    except (httpx2.HTTPError, TimeoutError) as error:
        return [Check(name, "fault", f"{url} does not answer: {str(error) or 'it timed out'}.", restart)]
    if (response.status_code, response.text) == (200, "ok"):
        return [Check(name, "ok", f"{url} answers, when asked from this Mac.")]
    detail, fix = edge_fault(response)
    return [Check(name, "fault", f"{url} {detail}.", fix or restart)]


def edge_fault(response: httpx2.Response) -> tuple[str, str]:
    if response.headers.get("cf-mitigated") == "challenge":
        return "shows a Cloudflare challenge", "Turn off bot protection for this host name in Cloudflare."
    if code := response.headers.get("ngrok-error-code", "")[:20]:
        if code == "ERR_NGROK_6024":
            return "shows ngrok's warning page in place of its answer", "Use a paid ngrok plan, or another tunnel."
        return f"answers with ngrok's error {code}", ""
    if response.status_code == 421:
        return "sends a Host that the gateway does not know", "Have the tunnel keep the Host, or set it to localhost."
    if response.is_redirect or response.status_code in (401, 403):
        return "asks for a sign-in of its own, or leads elsewhere", "Remove the tunnel's access rule or redirect."
    if response.status_code == 200:
        return "answers with a page that is not the gateway's", ""
    return f"answers with the status {response.status_code}", ""


async def _hammerspoon_permissions(mac: Mac) -> list[Check]:
    try:
        granted = await mac.hammerspoon.request(NOBODY, "owner.permissions", {}, SECONDS)
    except CallError as error:
        fix = "Get Hammerspoon working first."
        return [Check(name, "unknown", error.message, fix) for name, _ in _OF_HAMMERSPOON.values()]
    return [
        Check(name, "ok", f"Hammerspoon can {use}.")
        if granted[key]
        else Check(name, "fault", f"Hammerspoon cannot {use}.", f"Allow Hammerspoon in {_PRIVACY} > {name}.")
        for key, (name, use) in _OF_HAMMERSPOON.items()
    ]


async def _full_disk_access(mac: Mac) -> Check:
    name, use = "Full Disk Access", "read the stores of Mail, Messages and Safari"
    try:
        if await mac.databases.files(NOBODY, lambda: _lists_guarded_folders(mac.home), SECONDS):
            return Check(name, "ok", f"The gateway can {use}.")
    except CallError as error:
        if error.code == "permission_needed":
            fix = f"Allow the program that runs the gateway in {_PRIVACY} > {name}, and restart the gateway."
            return Check(name, "fault", f"The gateway cannot {use}.", fix)
        return Check(name, "unknown", error.message, "Reload this page to try again.")
    return Check(name, "unknown", "None of the folders that it guards exists yet.", "Open Mail or Messages once.")


def _lists_guarded_folders(home: Path) -> bool:
    """Whether there were any to list. macOS refuses these without asking."""
    folders = [folder for app in ("Mail", "Messages", "Safari") if is_there(folder := home / "Library" / app)]
    for folder in folders:
        next(folder.iterdir(), None)
    return bool(folders)


def _automation(store: Store) -> Check:
    """Sending an event to find out would prompt, so this goes by what calls have met."""
    recent = [row for row in store.activity.latest("permission_needed", 20) if row["ts"] > clock.now() - 86400]
    fix = f"Allow each app in {_PRIVACY} > Automation, under the program that runs the gateway."
    if reasons := dict.fromkeys(row["reason"] for row in recent if "let the gateway control" in row["reason"]):
        return Check("Automation", "warning", f"Within the last day: {' '.join(reasons)}", fix)
    detail = "macOS asks on the Mac’s screen when an app is first used. None has refused within the last day."
    return Check("Automation", "unknown", detail, "Have an agent use each app once while you are at the Mac.")


GROUPS: dict[str, Callable[[Subject], Awaitable[list[Check]]]] = {
    "Workers": workers,
    "Permissions": permissions,
    "Tunnel": tunnel,
}
