"""The desktop's appearance, System Settings, and the rest of `apple_system`."""

import re

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools import audio
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.finder.disks import eject_all
from gateway.tools.plan import Plan
from gateway.tools.system import tool
from gateway.workers.applescript import application
from gateway.workers.commands import Flag

SYSTEM_EVENTS = application("System Events", "com.apple.systemevents")
AIRDROP = "/System/Library/CoreServices/Finder.app/Contents/Applications/AirDrop.app"
PANES = {
    "accessibility": "Accessibility-Settings.extension",
    "appearance": "Appearance-Settings.extension",
    "battery": "Battery-Settings.extension",
    "bluetooth": "BluetoothSettings",
    "display": "Displays-Settings.extension",
    "dock": "Desktop-Settings.extension",
    "focus": "Focus-Settings.extension",
    "general": "systempreferences.GeneralSettings",
    "keyboard": "Keyboard-Settings.extension",
    "mouse": "Mouse-Settings.extension",
    "network": "Network-Settings.extension",
    "notifications": "Notifications-Settings.extension",
    "printers": "Print-Scan-Settings.extension",
    "privacy": "settings.PrivacySecurity.extension",
    "security": "settings.PrivacySecurity.extension",
    "sound": "Sound-Settings.extension",
    "trackpad": "Trackpad-Settings.extension",
    "wallpaper": "Wallpaper-Settings.extension",
    "wifi": "wifi-settings-extension",
}


@tool.action(Tier.CONTROL)
async def dark_mode(call: Call, on: bool | None = None) -> object:
    """Set or flip it."""
    appearance = SYSTEM_EVENTS.prop("appearance preferences")
    wanted = not await call.send(appearance.get("dark mode")) if on is None else on
    await call.send(appearance.set("dark mode", wanted))
    if await call.send(appearance.get("dark mode")) != wanted:
        raise CallError("failed", "macOS did not change its appearance.", "Try again.")
    return {"dark_mode": wanted}


@tool.action(Tier.CONTROL)
async def sleep_display(call: Call) -> object:
    """Blank the screens.

    The Mac may lock too, as its settings say.
    """
    (await call.command("/usr/bin/pmset", "displaysleepnow")).check()
    return {"requested": "sleep_display"}


@tool.action(Tier.CONTROL)
async def screen_saver(call: Call) -> object:
    """Start it.

    The Mac may lock too, as its settings say.
    """
    return await _open(call, "the screen saver", Flag("-a"), "ScreenSaverEngine")


@tool.action(Tier.CONTROL, effects=["open_settings"], apps=["System Settings"])
async def open_prefs(call: Call, pane: Name | None = None) -> object:
    """Show System Settings.

    `pane` is one of: accessibility, appearance, battery, bluetooth, display, dock, focus, general, keyboard, mouse,
    network, notifications, printers, privacy, security, sound, trackpad, wallpaper, wifi. The addresses are those of
    macOS 13 and later.
    """
    if pane is None:
        return await _open(call, "System Settings", Flag("-b"), "com.apple.systempreferences")
    typed = pane.strip().lower().replace("-", "")
    for name, identifier in PANES.items():
        if typed.removesuffix("s") == name.removesuffix("s"):
            return await _open(call, name, f"x-apple.systempreferences:com.apple.{identifier}")
    raise CallError("invalid_arguments", "That is not a pane that can be opened.", f"Choose from: {', '.join(PANES)}.")


@tool.action(Tier.CONTROL, effects=["open_settings"], apps=["System Settings"])
async def display_settings(call: Call) -> object:
    """Show them."""
    return await open_prefs(call, "display")


@tool.action(Tier.CONTROL, effects=["open_settings"], apps=["System Settings"])
async def sound_settings(call: Call) -> object:
    """Show them."""
    return await open_prefs(call, "sound")


@tool.action(Tier.CONTROL, effects=["open_settings"], apps=["System Settings"])
async def network_settings(call: Call) -> object:
    """Show them."""
    return await open_prefs(call, "network")


@tool.action(Tier.CONTROL, apps=["Finder"])
async def airdrop(call: Call) -> object:
    """Show its window."""
    return await _open(call, "AirDrop", Flag("-a"), AIRDROP)


@tool.action(Tier.OBSERVE, crosses=["app"])
async def login_items(call: Call) -> object:
    """What opens at login.

    Launch agents and other background items are not among them.
    """
    return {"login_items": await call.send(SYSTEM_EVENTS.every("login item").get("name"))}


@tool.action(Tier.OBSERVE)
async def time_machine(call: Call) -> object:
    """Backup progress.

    `percent` is null until macOS has an estimate.
    """
    printed = (await call.command("/usr/bin/tmutil", "status")).text()
    status = dict(re.findall(r'^\s*(Running|BackupPhase|Percent) = "?([\w.+-]+)"?;', printed, re.MULTILINE))
    if "Running" not in status:
        raise CallError("failed", "Time Machine answered in a form that the gateway does not know.", "Tell the owner.")
    done = float(status.get("Percent", -1))
    percent = round(done * 100, 1) if done >= 0 else None
    return {"running": status["Running"] == "1", "phase": status.get("BackupPhase"), "percent": percent}


@tool.action(Tier.OBSERVE)
async def audio_output(call: Call) -> object:
    """The speaker in use."""
    return await audio.default_device(call, "output")


@tool.action(Tier.OBSERVE)
async def audio_input(call: Call) -> object:
    """The microphone."""
    return await audio.default_device(call, "input")


@tool.action(Tier.PROTECTED, effects=["eject"], apps=["Finder"], crosses=["folder"])
async def eject_all_disks(call: Call) -> Plan:
    """Eject them.

    The same as `apple_finder.eject_all`. A disk that is in use is never forced.
    """
    return await eject_all(call)


async def _open(call: Call, what: str, *arguments: str) -> object:
    (await call.command("/usr/bin/open", *arguments)).check()
    return {"opened": what}
