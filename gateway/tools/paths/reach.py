"""Which places agents may reach, judged by name alone, so that a refusal says nothing of what exists."""

import os
import plistlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import gateway
from gateway.settings import ICLOUD_DRIVE, Settings
from gateway.tools.paths.names import DOCUMENT_PACKAGES, PACKAGES, ending, key

Key = tuple[str, ...]

_SEALED = PACKAGES | DOCUMENT_PACKAGES
# Finder shows these in iCloud Drive. The apps also put never-saved documents there, which nothing tells from saved
# ones, so each is open only if a root names it or a folder in it.
_APP_FOLDERS = [
    f"~/Library/Mobile Documents/com~apple~{app}/Documents"
    for app in ("Pages", "Numbers", "Keynote", "Preview", "TextEdit")
]
MAX_LINKS = 32


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def keyed(path: Path) -> Key:
    parts = tuple(map(key, path.parts[1:]))
    # macOS shows the whole data volume a second time here, and no link gives that away.
    return parts[3:] if parts[:3] == ("system", "volumes", "data") else parts


def within(inner: Key, outer: Key) -> bool:
    return inner[: len(outer)] == outer


class Reach:
    def __init__(self, home: Path, settings: Settings) -> None:
        self.home = real(home)
        self._home = keyed(self.home)
        spellings: dict[Path, Path] = {}
        for name in settings.file_roots:
            root = real(_expand(self.home, name))
            spellings |= dict.fromkeys((root, _expand(self.home, name), _expand(home.absolute(), name)), root)
            if name == ICLOUD_DRIVE:
                spellings[self.home / "iCloud Drive"] = root
        # Outermost first: an agent can rename what lies above a root only if another root holds it.
        self._spellings = sorted(((keyed(path), root) for path, root in spellings.items()), key=lambda s: len(s[0]))
        self._roots = {keyed(root) for root in spellings.values()}
        folders = [keyed(_expand(self.home, name)) for name in _APP_FOLDERS]
        named = [root for root in self._roots if any(within(root, folder) for folder in folders)]
        self._icloud = [keyed(_expand(self.home, ICLOUD_DRIVE)), *named]
        configs = list(_hammerspoon_configs(self.home))
        sensitive = [*_sensitive(self.home, settings), *configs]
        # Dotfiles are often links into a synced folder, and init.lua's modules lie beside it.
        nearby = [*_links(self.home, "."), *_links(self.home / ".config"), *(real(each).parent for each in configs)]
        sensitive += [path for path in nearby if not self.holds_root(keyed(real(path)))]
        trails = [list(map(keyed, _trail(path))) for path in sensitive]
        self._closed = {trail[-1] for trail in trails}
        self._fixed = self._roots.union(*trails)
        self._only: set[Key] | None = None

    def narrow(self, folders: Iterable[Path]) -> None:
        """Closes all that lies outside these folders. Every other rule stays, so this can open nothing."""
        paths: list[Path] = []
        for folder in folders:
            place = self.locate(folder)
            respelled = place[0].joinpath(*place[1]) if place else folder
            paths += [respelled, real(respelled)]
        self._only = set(map(keyed, paths))
        self._fixed |= self._only

    def locate(self, path: Path) -> tuple[Path, tuple[str, ...]] | None:
        """The root that holds an absolute path, and the names below that root. None if it is out of reach."""
        parts = keyed(path)
        for spelling, root in self._spellings:
            if within(parts, spelling):
                names = path.parts[len(path.parts) - len(parts) + len(spelling) :]
                return None if self.excludes(root.joinpath(*names)) else (root, names)
        return None

    def excludes(self, path: Path) -> bool:
        parts = keyed(path)
        # What lies above `~` does not count against it: the demo keeps its Mac inside the state folder.
        start = len(self._home) if within(parts, self._home) else 0
        return (
            any(name.startswith(".") for name in parts[start:])
            or any(ending(name) in _SEALED for name in parts[start:-1])
            or (within(parts, (*self._home, "library")) and not any(within(parts, each) for each in self._icloud))
            or any(parts[:length] in self._closed for length in range(start, len(parts) + 1))
            or (self._only is not None and not any(within(parts, folder) for folder in self._only))
        )

    def anchors(self, path: Path) -> bool:
        """Whether moving this would move a root, a closed place or a link that leads to one."""
        parts = keyed(path)
        return any(within(place, parts) for place in self._fixed)

    def is_public(self, path: Path) -> bool:
        parts = keyed(path)
        return any(within(parts, place) for place in (*self._icloud, (*self._home, "public"), ("users", "shared")))

    def holds_root(self, place: Key) -> bool:
        return any(within(root, place) for root in self._roots)


def _expand(home: Path, name: str) -> Path:
    return Path(os.path.normpath(home / name[2:] if name.startswith("~") else name))


def _sensitive(home: Path, settings: Settings) -> Iterator[Path]:
    code = Path(gateway.__file__).parent
    yield code.parent if (code.parent / "pyproject.toml").exists() else code
    yield from map(Path, (sys.prefix, sys.base_prefix, sys.executable, "/dev", "/proc"))
    # `python -m` adds the working folder, which is often `~` or `/`.
    yield from (Path(entry) for entry in sys.path if entry and not home.is_relative_to(entry))
    yield from (settings.home, settings.home / "config.toml", *_links(settings.home))
    if settings.permissions_file:
        yield settings.home / settings.permissions_file.expanduser()
    folder = home / ".hammerspoon"
    yield from (folder, *_links(folder), *_links(folder / "Spoons"))


def _hammerspoon_configs(home: Path) -> Iterator[Path]:
    yield home / ".hammerspoon" / "init.lua"
    with suppress(OSError, KeyError):
        preferences = plistlib.loads((home / "Library/Preferences/org.hammerspoon.Hammerspoon.plist").read_bytes())
        yield _expand(home, preferences["MJConfigFile"])


def _links(folder: Path, prefix: str = "") -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return [Path(entry) for entry in entries if entry.name.startswith(prefix) and entry.is_symlink()]
    except OSError:
        return []


def _trail(path: Path) -> Iterator[Path]:
    """Each link that a path passes through, and last the place where it ends, which need not exist."""
    place, names, links = Path("/"), list(path.absolute().parts), 0
    while names and links < MAX_LINKS:
        name = names.pop(0)
        place = place.parent if name == ".." else place / name
        try:
            target = place.readlink()
        except OSError:
            continue
        yield place
        place, names, links = place.parent, [*target.parts, *names], links + 1
    yield place
