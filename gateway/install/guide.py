"""The parts of setup that need the owner's hands. Without a terminal, each only says what is left to do."""

import textwrap
import webbrowser
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from gateway.diagnosis.uses import load_uses
from gateway.install import runtime, service
from gateway.install.steps import agrees, ask, interactive, run
from gateway.settings import Settings
from gateway.store import Store

PROMPT_SECONDS = 120
_PANE = "x-apple.systempreferences:com.apple.preference.security?Privacy_"
_PANES = {"Accessibility": "Accessibility", "Screen Recording": "ScreenCapture", "Full Disk Access": "AllFiles"}
_HAMMERSPOON = "Open Hammerspoon (brew install --cask hammerspoon), and choose Reload Config in its menu."


def permissions(settings: Settings, reload: bool) -> None:
    """The service does the looking, since a permission belongs to its process and not to this terminal."""
    if reload and _checks(settings)["Hammerspoon"]["state"] == "ok":
        print("  Choose Reload Config in Hammerspoon's menu, so that it runs the new Spoon.")
        ask("Then press Enter.")
    for name in ("Hammerspoon", *_PANES):
        while (check := _checks(settings)[name])["state"] != "ok":
            _say(check, _HAMMERSPOON if name == "Hammerspoon" else check["fix"])
            if name == "Full Disk Access":
                program = runtime.python(settings.home).resolve()
                print(f"    The program is {program}. In the file dialog, ⇧⌘G takes a path.")
            if check["state"] != "fault" or not interactive():
                break
            if name in _PANES:
                run("open", _PANE + _PANES[name], check=False)
            if ask("Press Enter when that is done, or type skip:") != "":
                break
            if name == "Full Disk Access":
                service.restart(settings)
        else:
            _say(check, "")
    _automation(settings.home)


def passkey(settings: Settings) -> None:
    host = urlsplit(settings.url).hostname or ""
    with Store(settings.home) as store:
        if not store.passkeys.at(host) and agrees(f"Approving takes a passkey. Enrol one for {host} now?"):
            link = f"{store.sign_in.new_link(settings.url)}&next=/devices"
            print(f"  Add it on this page. The link works once, within two minutes:\n    {link}", flush=True)
            webbrowser.open(link)
            ask("Then press Enter.")
        if store.passkeys.at(host):
            print(f"  You have one for {host}.")
        else:
            public = " --public" if settings.public_url else ""
            print(f"  There is none for {host} yet. Run `mac-gateway open{public}`, and add one under Devices.")


def farewell(settings: Settings) -> None:
    print(
        f"\nAgents connect to {settings.url}/mcp",
        "  mac-gateway connect claude-ai    the steps for one client; --help lists the others",
        "  mac-gateway doctor               checks the whole way from a client to the Mac",
        "  mac-gateway selftest             checks the gateway against this Mac's apps",
        sep="\n",
    )


def _automation(home: Path) -> None:
    apps = {name.lower(): name for name in load_uses()["apps"]}
    print("  Automation: macOS asks on the Mac's screen when an app is first used, which you cannot answer from afar.")
    print(textwrap.fill(", ".join(sorted(apps.values())), 100, initial_indent="    ", subsequent_indent="    "))
    answer = ask("Which shall it open and ask about now? (names with commas between, all, or Enter for none)")
    if answer is None:
        print("    Run `mac-gateway setup` in a terminal to be asked now.")
    typed = [name.strip().lower() for name in (answer or "").split(",") if name.strip()]
    with Store(home) as store:
        for name in apps if typed == ["all"] else typed:
            if name in apps:
                check = store.errands.ask("automation", PROMPT_SECONDS + 10, app=apps[name], seconds=PROMPT_SECONDS)
                _say(check, check["fix"])
            else:
                print(f"  {name!r} is not one of those apps.")


def _checks(settings: Settings) -> dict[str, Any]:
    with Store(settings.home) as store:
        groups = store.errands.ask("checks", 30, groups=["Workers", "Permissions"])
    return {check["name"]: check for checks in groups.values() for check in checks}


def _say(check: dict[str, str], fix: str) -> None:
    print(f"  {check['name']}: {check['detail']}" + (f"\n    {fix}" if fix else ""), flush=True)
