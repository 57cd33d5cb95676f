"""Where the Spoon is, and how the owner installs it."""

import re
import shlex
from pathlib import Path

SPOON = Path(__file__).with_name("MacGateway.spoon")
VERSION: str = re.findall(r'version = "(.+?)"', (SPOON / "init.lua").read_text("utf-8"))[0]

COPY = f"mkdir -p ~/.hammerspoon/Spoons && cp -R {shlex.quote(str(SPOON))} ~/.hammerspoon/Spoons/"


def init_lines(socket: Path) -> str:
    quoted = re.sub(r'[\x00-\x1f"\\]', lambda match: f"\\{ord(match[0]):03}", str(socket))
    return f'hs.loadSpoon("MacGateway")\nspoon.MacGateway:start({{ socket = "{quoted}" }})'


def how_to_install(socket: Path) -> str:
    return (
        f"Install and open Hammerspoon (https://www.hammerspoon.org). Copy the Spoon:\n{COPY}\n"
        f"Add these lines to ~/.hammerspoon/init.lua, then choose Reload Config:\n{init_lines(socket)}"
    )
