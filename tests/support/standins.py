"""A scratch home with spaces in its path, and stand-ins for launchctl, uv and the tunnel programs.

Run as a program, this file is the stand-in that its first argument names. Each refuses a command that it does not know.
"""

import json
import os
import plistlib
import shlex
import signal
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

TAILNET = "sample-mac.example.ts.net"


class Scratch:
    def __init__(self, folder):
        self.home = folder / "Sample Owner's home & more"
        self.state, self.bin = self.home / ".mac-gateway", self.home / "stand ins"
        self.init, self.agents = self.home / ".hammerspoon/init.lua", self.home / "Library/LaunchAgents"
        self.bin.mkdir(parents=True)
        self.state.mkdir(mode=0o700)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.config = self.state / "config.toml"
        self.config.write_text(f"# The owner's port.\nport = {self.port}  # not the usual one\n")
        for name in ("launchctl", "uv", "open", "tailscale", "cloudflared", "ngrok"):
            command = shlex.join([sys.executable, "-S", __file__, name])
            (self.bin / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            (self.bin / name).chmod(0o755)
        self.environment = {"HOME": str(self.home), "PATH": str(self.bin)}
        self.arrange(calls=[], jobs={}, site=sysconfig.get_path("purelib"), served={}, tunnels=[])

    @property
    def world(self):
        return json.loads((self.bin / "world.json").read_text())

    def arrange(self, **facts):
        known = self.world if (self.bin / "world.json").exists() else {}
        (self.bin / "world.json").write_text(json.dumps(known | facts))

    def calls(self, program):
        return [call[1:] for call in self.world["calls"] if call[0] == program]

    def job(self, label):
        return plistlib.loads((self.agents / f"{label}.plist").read_bytes())

    def files(self):
        paths = [path for path in self.home.rglob("*") if path.is_file() and self.bin not in path.parents]
        return {path: path.stat().st_mtime_ns for path in paths if not path.name.startswith(("gateway.db", "server."))}

    def stop(self):
        for pid in filter(None, self.world["jobs"].values()):
            os.kill(pid, signal.SIGTERM)


def launchctl(world, arguments):
    """Really starts the gateway's job, and only notes the others."""
    match arguments:
        case ["print", target]:
            if target.rpartition("/")[2] not in world["jobs"]:
                sys.exit(113)
            print("\tstate = spawn scheduled" if world.get("crashing") else "\tstate = running\n\tpid = 1")
        case ["enable", _]:
            pass
        case ["bootstrap", _, file]:
            job = plistlib.loads(Path(file).read_bytes())
            assert job["Label"] not in world["jobs"], "Bootstrap failed: 5: Input/output error"
            world["jobs"][job["Label"]] = _start(job) if job["Label"] == "local.mac-gateway" else None
        case ["bootout", target]:
            if pid := world["jobs"].pop(target.rpartition("/")[2]):
                os.kill(pid, signal.SIGTERM)
                _wait_for_the_lock()
        case _:
            sys.exit(f"unknown: {arguments}")


def _start(job):
    environment = {"HOME": os.environ["HOME"], "PATH": "/usr/bin:/bin"} | job["EnvironmentVariables"]
    with Path(job["StandardErrorPath"]).open("a") as errors:
        null = subprocess.DEVNULL
        return subprocess.Popen(job["ProgramArguments"], env=environment, cwd="/", stdout=null, stderr=errors).pid


def _wait_for_the_lock():
    import fcntl

    with (Path.home() / ".mac-gateway/server.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)


def uv(world, arguments):
    """Lends the tests' own libraries. A path in a .pth file does not bring the checkout with it."""
    assert arguments[:3] == ["pip", "install", "--python"]
    assert "mcp==" in Path(arguments[-1]).read_text()
    if world.get("offline"):
        sys.exit("error: Failed to fetch")
    (site,) = Path(arguments[3]).parents[1].glob("lib/*/site-packages")
    (site / "lent.pth").write_text(world["site"])


def tailscale(world, arguments):
    match arguments:
        case ["status", "--json"]:
            print(json.dumps({"BackendState": world.get("backend", "Running"), "Self": {"DNSName": f"{TAILNET}."}}))
        case ["funnel", "status", "--json"]:
            print(json.dumps(world["served"]))
        case ["funnel", "--bg", "--yes", "--https=443", target]:
            if not world.get("funnel_forbidden"):
                web = {f"{TAILNET}:443": {"Handlers": {"/": {"Proxy": target}}}}
                world["served"] = {"TCP": {"443": {"HTTPS": True}}, "Web": web, "AllowFunnel": dict.fromkeys(web, True)}
        case ["funnel", "--yes", "--https=443", "--set-path=/", "off"]:
            world["served"] = {}
        case _:
            sys.exit(f"unknown: {arguments}")


def cloudflared(world, arguments):
    match arguments:
        case ["tunnel", "list", "--name", name, "--output", "json"]:
            print(json.dumps([each for each in world["tunnels"] if each["name"] == name] or None))
        case ["tunnel", "create" | "token" as verb, "--credentials-file", file, name]:
            assert (verb == "token") == any(each["name"] == name for each in world["tunnels"])
            world["tunnels"].append({"name": name, "connections": []})
            Path(file).write_text(json.dumps({"TunnelID": "sample-id", "TunnelSecret": "sample"}))
            Path(file).chmod(0o400)
        case ["tunnel", "--config", file, "route", "dns", "sample-id", _] if Path(file).exists():
            if world.get("name_taken"):
                sys.exit("Failed to add route: a record with that host already exists")
        case _:
            sys.exit(f"unknown: {arguments}")


def ngrok(world, arguments):
    assert arguments[:3] == ["config", "check", "--config"]
    assert all(Path(file).exists() for file in arguments[3].split(","))


if __name__ == "__main__":
    path = Path.home() / "stand ins/world.json"
    world = json.loads(path.read_text())
    world["calls"].append(sys.argv[1:])
    try:
        if sys.argv[1] != "open":
            globals()[sys.argv[1]](world, sys.argv[2:])
    finally:
        path.write_text(json.dumps(world))
