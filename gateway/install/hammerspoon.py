"""The Spoon, and its lines in the owner's init.lua."""

import itertools
import os
import plistlib
import re
import shutil
from pathlib import Path

from gateway.disk import is_there
from gateway.install.steps import Steps, files_in, remove, replace
from gateway.workers.hammerspoon.spoon import SPOON, init_lines

_BEGIN, _END = b"-- mac-gateway: begin", b"-- mac-gateway: end"
_BLOCK = re.compile(re.escape(_BEGIN) + rb"\r?\n.*?" + re.escape(_END) + rb"(\r?\n)?", re.DOTALL)
_PREAMBLE = re.compile(rb"(\xef\xbb\xbf)?(#.*\n)?")
"""Lua allows a byte order mark and a `#` line only at the very start."""


def init_file() -> Path:
    preferences = Path.home() / "Library/Preferences/org.hammerspoon.Hammerspoon.plist"
    chosen = plistlib.loads(preferences.read_bytes()).get("MJConfigFile") if is_there(preferences) else None
    return Path(chosen or "~/.hammerspoon/init.lua").expanduser()


def spoon_folder() -> Path:
    # Hammerspoon looks beside the link, not beside what it points at.
    return init_file().parent / "Spoons" / SPOON.name


def spoon_is_current() -> bool:
    return files_in(spoon_folder()) == files_in(SPOON)


def install(steps: Steps, socket: Path) -> bool:
    """Says whether Hammerspoon must reload. Lines that are already there stay, with any option that the owner added."""
    before, folder, source = steps.taken, spoon_folder(), _source()
    if not spoon_is_current() and steps.take(f"copy the Spoon to {folder}"):
        remove(folder)
        shutil.copytree(SPOON, folder)
    if not _loads_the_spoon(source):
        newline = b"\r\n" if b"\r\n" in source else b"\n"
        block = newline.join([_BEGIN, *os.fsencode(init_lines(socket)).split(b"\n"), _END, b""])
        if re.search(rb"(?m)^return\b", source):
            # Nothing may follow a chunk's `return`.
            start = next(_PREAMBLE.finditer(source)).end()
            edited = source[:start] + block + source[start:]
        else:
            edited = source + (newline if source and not source.endswith(b"\n") else b"") + block
        _edit(steps, edited, "add the Spoon's lines to", f"Add these lines yourself:\n{init_lines(socket)}")
    return steps.taken > before


def uninstall(steps: Steps) -> None:
    source = _source()
    edited = _BLOCK.sub(b"", source)
    if edited != source and not _edit(steps, edited, "take the Spoon's lines out of", "Take them out yourself."):
        edited = source
    if _loads_the_spoon(edited):
        print(f"  {init_file()} still loads the Spoon, so that stays in {spoon_folder()}.")
    else:
        steps.remove(spoon_folder())


def _source() -> bytes:
    return init_file().read_bytes() if is_there(init_file()) else b""


def _loads_the_spoon(source: bytes) -> bool:
    code = re.sub(rb"(?s)--\[(=*)\[.*?\]\1\]|--[^\n]*", b"", source)
    return re.search(rb"""["']MacGateway["']|spoon\.MacGateway""", code) is not None


def _edit(steps: Steps, edited: bytes, change: str, otherwise: str) -> bool:
    path = init_file()
    names = (path.with_name(f"{path.name}.backup-{number}") for number in itertools.count(1))
    backup = next(name for name in names if not os.path.lexists(name)) if is_there(path) else None
    if steps.take(f"{change} {path}" + (f", keeping a copy as {backup.name}" if backup else "")):
        try:
            if backup:
                shutil.copy2(path, backup)
            replace(path, edited)
        except OSError as error:
            # As where a package manager keeps the file read-only.
            print(f"  {path} cannot be changed: {error.strerror}. {otherwise}")
            return False
    return True
