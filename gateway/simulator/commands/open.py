"""open(1). Each call is added to the document `opened`."""

import re
from pathlib import Path

from gateway.simulator.commands import Exit, NotModelled
from gateway.simulator.world import World

_SWITCHES = ("-g", "-j", "-n", "-R", "-e", "-t", "-F")


def run(world: World, arguments: list[str]) -> str:
    app = None
    flags, urls, paths = [], [], []
    rest = iter(arguments)
    for argument in rest:
        if argument in ("-a", "-b"):
            if (app := next(rest, None)) is None:
                raise NotModelled
        elif argument in _SWITCHES:
            flags.append(argument)
        elif re.match(r"[A-Za-z][A-Za-z0-9+.-]*:", argument):
            urls.append(argument)
        elif not argument.startswith("/"):
            raise NotModelled
        elif Path(argument).exists():
            paths.append(argument)
        else:
            raise Exit(1, f"The file {argument} does not exist.\n")
    if not (app or urls or paths):
        raise NotModelled
    with world.edit("opened") as opened:
        opened.append({"app": app, "flags": flags, "urls": urls, "paths": paths})
    if app == "com.apple.Music" and any("/station/" in url for url in urls):
        with world.edit("music") as music:
            music["running"] = True
            music["root"]["properties"] |= {"player state": {"term": ["playing", None]}, "place": None}
    return ""
