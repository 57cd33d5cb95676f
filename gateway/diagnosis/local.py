"""The checks that need no running service, and that matter most when there is none."""

import shlex
import sqlite3
import stat
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from gateway import clock
from gateway.checks import Check
from gateway.errors import OwnerError
from gateway.install import hammerspoon, launchd, runtime, vendors
from gateway.logs import errors_file
from gateway.settings import load_settings
from gateway.store import Store

UNUSED_SECONDS = 60
_SETUP = "Run `mac-gateway setup`."


def file_modes(home: Path) -> Check:
    paths = [home, home / "config.toml", *home.glob("gateway.db*"), *home.glob("*.sock"), *home.glob("cloudflared-*")]
    # Settings hold no secret, so only writing to them matters.
    masks = {path: 0o022 if path.suffix == ".toml" else 0o077 for path in paths if path.exists()}
    if loose := [str(path) for path, mask in masks.items() if stat.S_IMODE(path.stat().st_mode) & mask]:
        return Check("File modes", "fault", "Other users have access to the state.", f"chmod go= {shlex.join(loose)}")
    return Check("File modes", "ok", f"{home} is private.")


def database(home: Path) -> Check:
    path = home / "gateway.db"
    if not path.exists():
        return Check("Database", "unknown", "There is none yet.", "The gateway makes it at its first start.")
    try:
        with closing(sqlite3.connect(path)) as connection:
            verdict = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict == "ok":
        return Check("Database", "ok", f"It is sound, and takes {path.stat().st_size / 1e6:.1f} MB.")
    fix = "Stop the gateway, and restore it from a backup. Or move it away, and let agents and passkeys in anew."
    return Check("Database", "fault", f"{path} cannot be used: {verdict}", fix)


def settings(home: Path, store: Store | None) -> Check:
    try:
        loaded = load_settings(home)
    except OwnerError as error:
        return Check("Settings", "fault", str(error), "Correct that. The gateway does not start until you do.")
    if store and launchd.served_home() == home and store.state.get("settings") not in (None, loaded.fingerprint):
        return Check("Settings", "warning", "They have changed since the service started.", _SETUP)
    return Check("Settings", "ok", "They can be read.")


def not_running(home: Path) -> Check:
    if launchd.served_home() != home:
        return Check("Running", "fault", f"No gateway is running on {home}.", f"{_SETUP} Or set MAC_GATEWAY_HOME.")
    return Check("Running", "fault", "The service is installed, but not running.", f"See {errors_file(home)}. {_SETUP}")


def installation(home: Path) -> list[Check]:
    if launchd.served_home() != home:
        return [Check("Installed", "warning", "The gateway will not start by itself at login.", _SETUP)]
    stamp, now = runtime.stamp(home), runtime.interpreter_of(runtime.python(home))
    changed = f"It was {stamp.get('interpreter')}, and is now {now or 'gone'}. macOS ties permissions to that file."
    return [
        Check("Interpreter", "ok", now)
        if now == stamp.get("interpreter")
        else Check("Interpreter", "fault", changed, f"{_SETUP} It walks through the permissions again."),
        Check("Version", "ok", "The service has the same code as this command.")
        if stamp.get("code") == runtime.code_digest()
        else Check("Version", "warning", "The service has other code than this command.", _SETUP),
        Check("Spoon version", "ok", "The installed Spoon is this version's.")
        if hammerspoon.spoon_is_current()
        else Check("Spoon version", "fault", f"{hammerspoon.spoon_folder()} is missing or differs.", _SETUP),
    ]


def tunnel_program(home: Path) -> list[Check]:
    if not (record := vendors.recorded(home)):
        return []
    name, again = "Tunnel program", f"Run `mac-gateway tunnel {record['vendor']}`."
    if record["vendor"] != "tailscale":
        if launchd.TUNNEL.running():
            return [Check(name, "ok", "launchd is running it.")]
        command = shlex.join(launchd.TUNNEL.installed().get("ProgramArguments", []))
        return [Check(name, "fault", "It is not running.", f"To see why, run: {command}" if command else again)]
    try:
        if vendors.funnel_is_open(record["host"], record["upstream"]):
            return [Check(name, "ok", "Tailscale says that Funnel is on.")]
    except (OwnerError, OSError) as error:
        return [Check(name, "fault", str(error), f"Open Tailscale. {again}")]
    return [Check(name, "fault", "Funnel is off, so at most your tailnet can reach the gateway.", again)]


def passkeys(store: Store) -> Check:
    host, others = urlsplit(store.state.get("url") or "").hostname, {key.host for key in store.passkeys.all()}
    if host in others:
        return Check("Passkey", "ok", f"There is one for {host}.")
    elsewhere = f" Those for {', '.join(sorted(others))} do not work there." if others else ""
    fix = f"Run `mac-gateway open{'' if host == 'localhost' else ' --public'}`, and add one under Devices."
    return Check("Passkey", "warning", f"There is none for {host or 'this gateway'}.{elsewhere}", fix)


def unused_tokens(store: Store) -> Check:
    """A client may refresh a token and then idle, so only an agent that has used none of its tokens counts."""
    names = []
    for agent in store.agents.all():
        tokens = store.tokens.of(agent.id) if agent.status != "revoked" else []
        old_enough = any(token["created_at"] < clock.now() - UNUSED_SECONDS for token in tokens)
        if old_enough and not any(token["first_used_at"] for token in tokens):
            names.append(agent.name)
    if not names:
        return Check("Tokens", "ok", "None is lying unused.")
    fix = "If such a client cannot connect, look for AI-bot blocking at the tunnel. If it is not needed, revoke it."
    return Check("Tokens", "warning", f"Issued and never used: {', '.join(names)}.", fix)
