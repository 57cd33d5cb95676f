"""ps(1): the desktop's apps and other `processes`, and the gateway in a shell of the app `gateway_host`."""

import os

from gateway.simulator.commands import NotModelled
from gateway.simulator.world import World

_SHELL = 590


def run(world: World, arguments: list[str]) -> str:
    if arguments == ["-axo", "pid=,pcpu=,rss=,ucomm="]:
        busy = world.read("machine")["processes"]
        return "".join(f"{pid:5} {cpu:5.1f} {kilobytes:7} {name[:16]:16}\n" for pid, cpu, kilobytes, name in busy)
    if arguments != ["-axo", "pid=,ppid=,comm="]:
        raise NotModelled
    desktop = world.read("desktop")
    apps = [app for app in desktop["apps"] if "pid" in app]
    rows = [
        (1, 0, "/sbin/launchd"),
        *((app["pid"], 1, f"/Applications/{app['name']}.app/Contents/MacOS/{app['name']}") for app in apps),
        *((each["pid"], each["parent"], each["program"]) for each in desktop["processes"]),
        (_SHELL, desktop["gateway_host"], "-zsh"),
        (os.getppid(), _SHELL, "python3"),
    ]
    return "".join(f"{pid:5} {parent:5} {program}\n" for pid, parent, program in rows)
