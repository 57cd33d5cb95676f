"""What the actions on apps and windows share: their arguments, finding a running app, and what stays hidden."""

import os
import re
from pathlib import Path, PurePath
from typing import Annotated, Any

from pydantic import Field

from gateway.agents import CONTENT
from gateway.errors import CallError
from gateway.rules import Subject
from gateway.text import app_key
from gateway.tools.call import Call
from gateway.tools.containers import require_matched
from gateway.tools.hiding import is_hidden, names_hidden
from gateway.tools.registry import declared_actions
from gateway.workers.commands import Flag

App = dict[str, Any]

AppName = Annotated[str, Field(min_length=1, max_length=100)]
WindowId = Annotated[int, Field(ge=0, lt=2**32)]
Window = Annotated[WindowId | None, Field(alias="windowId")]
ScreenIndex = Annotated[int | None, Field(alias="screenIndex", ge=0, le=64)]
Position = Annotated[float, Field(gt=-100_000, lt=100_000)]
Extent = Annotated[float, Field(gt=0, lt=100_000)]

_FINDER = Path("/System/Library/CoreServices/Finder.app")
_LINKS = re.compile(r"hammerspoon|cloudflare|tailscale|ngrok|zerotier|wireguard|mac-gateway", re.IGNORECASE)


async def running(call: Call) -> list[App]:
    """Every action finds running apps here, so those outside the agent's limit do not exist for it."""
    apps: list[App] = await call.hs("apps.running")
    return [app for app in apps if call.within("app", app["name"], PurePath(app.get("path", "")).name)]


def installed_apps(home: Path) -> dict[str, Path]:
    """Of two apps with one name, the system's comes before the Mac's, and that before the owner's."""
    found = {"finder": _FINDER} if _FINDER.exists() else {}
    for root in (Path("/System/Applications"), Path("/Applications"), home / "Applications"):
        entries = sorted(root.glob("[!.]*"))
        nested = (app for folder in entries if folder.suffix != ".app" for app in sorted(folder.glob("*.app")))
        for path in (*entries, *nested):
            if path.suffix == ".app":
                found.setdefault(app_key(path.name), path)
    return found


async def unknown_apps(call: Call) -> list[str]:
    """The names in the agent's limit that are of no app that has a tool, is installed or is running."""
    known = {app_key(app) for action in declared_actions() for app in action.apps}
    known |= set(await call.look(lambda: installed_apps(call.mac.home)))
    names = [name for name in call.agent.grant.places.get("app", ()) if app_key(name) not in known]
    apps = await running(call) if names else []
    return [name for name in names if not named(apps, name)]


async def require_an_app(call: Call) -> None:
    """For an empty list. One unknown name among several is let pass, since an app can be kept anywhere."""
    if (limit := call.agent.grant.places.get("app")) and len(unknown := await unknown_apps(call)) == len(limit):
        require_matched("app", unknown)


async def reachable(call: Call, windows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if not call.limited("app"):
        return windows
    if not (pids := {app["pid"] for app in await running(call)}):
        await require_an_app(call)
    return [window for window in windows if window.get("pid") in pids]


async def find_window(call: Call, id: int | None) -> dict[str, Any]:
    """The window with this id, or the focused one."""
    window: dict[str, Any] = await call.hs("windows.get", id=id)
    if not await reachable(call, [window]):
        # Word for word as the Spoon says it of a window that does not exist.
        message = "No window has the focus." if id is None else f"No window has the id {id}."
        raise CallError("not_found", message, "Take an id from hs_list_windows.")
    return window


def app_subject(app_or_window: dict[str, Any]) -> Subject:
    return Subject("app", app_or_window.get("name") or app_or_window.get("app", ""))


def named(apps: list[App], name: str) -> list[App]:
    """The apps with exactly this name, name on disk, bundle id or process id."""
    key = app_key(name)

    def names(app: App) -> tuple[str, ...]:
        return app["name"], PurePath(app.get("path", "")).name, app.get("bundleId", ""), str(app["pid"])

    return [app for app in apps if key and key in map(app_key, names(app))]


async def find_app(call: Call, name: str | None, *, partly: bool = False) -> App:
    """One running app, or without a name the one in front."""
    apps = await running(call)
    matches = [app for app in apps if app["frontmost"]] if name is None else named(apps, name)
    if not matches and partly and name and app_key(name):
        matches = [app for app in apps if app["inDock"] and app_key(name) in app_key(app["name"])]
    # Widgets and extensions run under their app's name.
    matches = [app for app in matches if app["inDock"]] or matches
    if not matches:
        message = "No app is in front." if name is None else f"No running app is named {name!r}."
        raise CallError("not_found", message, "Take a name from hs_list_apps.")
    if len(matches) > 1:
        choices = "; ".join(f"{app['name']} (pid {app['pid']})" for app in matches[:10])
        raise CallError("ambiguous", f"More than one app matches: {choices}.", "Give a whole name, or a pid as text.")
    return matches[0]


def identity(app: App) -> str:
    """For the owner. Any app can take another's name."""
    return f"{app['name']} ({app.get('bundleId', 'no bundle id')}, process {app['pid']})"


async def cuts_link(call: Call, app: App) -> bool:
    """Whether the app is Hammerspoon or a tunnel client, or has one of those or the gateway running inside it."""
    if _LINKS.search(f"{app['name']} {app.get('bundleId', '')}"):
        return True
    table = (await call.command("/bin/ps", Flag("-axo"), "pid=,ppid=,comm=")).text()
    rows = re.findall(r"^ *(\d{1,9}) +(\d{1,9}) +(.*)$", table, re.MULTILINE)
    parents = {int(pid): int(parent) for pid, parent, _ in rows}
    needed = {os.getpid(), *(int(pid) for pid, _, program in rows if _LINKS.search(PurePath(program).name))}
    while above := {parents[pid] for pid in needed if pid in parents} - needed:
        needed |= above
    return app["pid"] in needed


def sees_titles(call: Call) -> bool:
    """A title can name a file, a message or a note that lies outside the agent's limits."""
    return call.may_read and not call.limited(*CONTENT)


def shown(call: Call, window: dict[str, Any]) -> dict[str, Any]:
    if sees_titles(call) and not names_hidden(window.get("title", ""), call.settings):
        return window
    return {key: value for key, value in window.items() if key != "title"}


def shows_hidden(call: Call, addresses: list[str], title: str) -> bool:
    """The Spoon knows the gateway's pages by their titles. This catches those that have none, and sign-in pages."""
    return names_hidden(title, call.settings) or any(is_hidden(address, call.settings) for address in addresses)


def refuse_hidden(call: Call, addresses: list[str], title: str) -> None:
    if shows_hidden(call, addresses, title):
        message = "That is one of the gateway's own pages, or one that signs someone in."
        raise CallError("not_allowed", message, "Only the owner uses those.")
