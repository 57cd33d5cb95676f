"""Listing, starting, hiding and quitting apps."""

from functools import partial
from pathlib import Path

from gateway.agents import Tier
from gateway.errors import CallError, suggest
from gateway.text import app_key
from gateway.tools.action import Tool, single
from gateway.tools.call import Call
from gateway.tools.desktop import (
    App,
    AppName,
    app_subject,
    cuts_link,
    find_app,
    identity,
    installed_apps,
    named,
    require_an_app,
    running,
    shown,
)
from gateway.tools.lists import Cursor, Limit, page
from gateway.tools.plan import Plan

OPENS = ["launch_app", "focus"]

# The owner's own files are also reachable under /System/Volumes/Data. Safari is in a cryptex.
_SYSTEM = ("/System/Applications", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes")

tool = Tool("apple_apps")


@single(Tier.OBSERVE, effects=["list_apps"])
async def hs_list_apps(
    call: Call, query: AppName | None = None, limit: Limit = 100, cursor: Cursor | None = None
) -> object:
    """List running apps.

    These are the apps in the Dock. `query`, part of a name or bundle id, also finds menu bar and background apps.
    `windows` and `hidden` are null when macOS does not tell, as on a locked screen.
    """
    return await _running(call, query, limit, cursor)


@single(Tier.CONTROL, effects=OPENS)
async def hs_launch_app(call: Call, name: AppName) -> object:
    """Start or raise an app.

    `name` is the whole name of an app in /Applications, /System/Applications or ~/Applications, never a path.
    """
    return await open_(call, name)


@single(Tier.CONTROL, effects=["focus"])
async def hs_focus_app(call: Call, name: AppName) -> object:
    """Raise a running app.

    `name` is plain text, all or part of one app's name. The window's title is given only with `read`.
    """
    app = await call.hs("apps.focus", pid=(await find_app(call, name, partly=True))["pid"])
    return app | {"window": shown(call, app["window"]) if "window" in app else None}


@tool.action(Tier.CONTROL, name="activate", effects=OPENS)
@tool.action(Tier.CONTROL, effects=OPENS)
async def open_(call: Call, name: AppName) -> object:
    """Start or raise an app.

    `name` is the whole name of an app in /Applications, /System/Applications or ~/Applications, never a path.
    """
    if "/" in name or name.lstrip().startswith("~"):
        raise CallError("not_allowed", "Apps are opened by name, never by path.", "Give a name such as Safari.")
    installed = await call.look(partial(installed_apps, call.mac.home))
    if call.limited("app"):
        on_disk = {app_key(Path(app.get("path", "")).name) for app in await running(call)}
        installed = {key: path for key, path in installed.items() if key in on_disk or call.within("app", key)}
    key = app_key(name)
    if key not in installed:
        # A running app can go by another name than the one on disk, as Visual Studio Code does.
        keys = (app_key(Path(app.get("path", "")).name) for app in named(await running(call), name))
        key = next((each for each in keys if each in installed), key)
    if key not in installed:
        names = {each: path.stem for each, path in installed.items()}
        containing = [names[each] for each in names if key and key in each]
        close = f" Did you mean {containing[0]}?" if containing else suggest(name, list(names.values()))
        raise CallError("not_found", f"No app in an Applications folder is named {name!r}.{close}", "Give its name.")
    path = await call.look(partial(_checked, installed[key], call.mac.home))
    return await call.hs("apps.launch", path=str(path), deadline=25)


@tool.action(Tier.PROTECTED, name="quit", effects=["quit_app"])
async def quit_(call: Call, name: AppName) -> Plan:
    """Ask an app to quit.

    `name` is its whole name, bundle id or pid. If the app stays, as when it asks whether to save, the call fails.
    """
    return await _quit(call, name, force=False)


@tool.action(Tier.PROTECTED, effects=["quit_app"])
async def force_quit(call: Call, name: AppName) -> Plan:
    """End an app without saving.

    `name` is its whole name, bundle id or pid. Only apps can be ended, not other processes.
    """
    return await _quit(call, name, force=True)


@tool.action(Tier.OBSERVE, effects=["list_apps"])
async def is_running(call: Call, name: AppName) -> object:
    """Check one app."""
    apps = named(await running(call), name)
    # An app's widget can run, under the same name, while the app is closed.
    found = [public(app) for app in apps if not app.get("path", "").endswith(".appex")]
    return {"running": bool(found), "apps": found}


@tool.action(Tier.OBSERVE, effects=["list_apps"])
async def list_running(call: Call) -> object:
    """List apps in the Dock."""
    return await _running(call, None, 1000, None)


@tool.action(Tier.CONTROL, effects=["hide_app"])
async def hide(call: Call, name: AppName) -> object:
    """Hide an app."""
    return await call.hs("apps.hide", pid=(await find_app(call, name))["pid"])


def public(app: App) -> App:
    """Without its path, which can name the owner and their folders."""
    return {key: value for key, value in app.items() if key != "path"}


async def _running(call: Call, query: str | None, limit: int, cursor: str | None) -> object:
    apps = [
        app
        for app in await running(call)
        if (app_key(query) in app_key(f"{app['name']}\n{app.get('bundleId', '')}\n") if query else app["inDock"])
    ]
    if not apps:
        await require_an_app(call)
    result = page(sorted(apps, key=lambda app: (app_key(app["name"]), app["pid"])), limit, cursor, public)
    # Asking a background process for its windows can take seconds.
    details = await call.hs("apps.details", pids=[app["pid"] for app in result["items"] if app["inDock"]])
    by_pid = {each["pid"]: each for each in details}
    result["items"] = [app | {"windows": None, "hidden": None} | by_pid.get(app["pid"], {}) for app in result["items"]]
    return result


async def _quit(call: Call, name: str, force: bool) -> Plan:
    app = await find_app(call, name)
    if app.get("bundleId") == "com.apple.loginwindow":
        raise CallError("not_allowed", "Ending loginwindow would log the owner out.", "That is apple_system.logout.")
    cuts = await cuts_link(call, app)
    return Plan(
        "Force an app to quit." if force else "Quit an app.",
        {"App": identity(app)},
        partial(call.hs, "apps.quit", pid=app["pid"], force=force, answerFirst=cuts),
        undo=None if force else "Open the app again.",
        pin={"name": str(app["pid"])},
        warnings=["Work that is not saved will be lost."] if force else [],
        cuts_link=cuts,
        subjects=[app_subject(app)],
    )


def _checked(app: Path, home: Path) -> Path:
    path = app.resolve()
    roots = (*_SYSTEM, "/Applications", str(home.resolve() / "Applications"))
    if not (path.is_dir() and path.suffix == ".app" and any(map(path.is_relative_to, roots))):
        message = "That is a link or an alias to something outside the Applications folders."
        raise CallError("not_allowed", message, "Ask the owner to open it.")
    return path
