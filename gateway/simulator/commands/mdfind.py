"""mdfind(1), for queries on words and names. It answers with silence for the folders in `spotlight.unindexed`."""

import re
import unicodedata
from fnmatch import fnmatchcase
from pathlib import Path

from gateway.simulator.commands import NotModelled
from gateway.simulator.world import World

_WORD = re.compile(r'kMDItemTextContent == "([^"\\*?]+)\*"cdw')
_NAME = re.compile(r'kMDItemFSName == "([^"\\?[]+)"cd')


def run(world: World, arguments: list[str]) -> bytes:
    first, *options, query = arguments
    if first != "-0" or set(options[::2]) != {"-onlyin"}:
        raise NotModelled
    words, names = _parsed(_WORD, query.split(" && ")), _parsed(_NAME, query.split(" || "))
    if not (words or names):
        raise NotModelled

    def matches(path: Path) -> bool:
        if names:
            return any(fnmatchcase(_plain(path.name), name) for name in names)
        text = _plain(path.read_bytes().decode(errors="replace")) if path.is_file() and not path.is_symlink() else ""
        return all(re.search(rf"(?<![^\W_]){re.escape(word)}", text) for word in words)

    unindexed = [world.home.resolve() / folder for folder in world.read("spotlight")["unindexed"]]
    paths = (path for folder in options[1::2] for path in Path(folder).rglob("*"))
    return b"".join(
        bytes(path) + b"\0" for path in paths if not any(map(path.is_relative_to, unindexed)) and matches(path)
    )


def _parsed(form: re.Pattern[str], terms: list[str]) -> list[str]:
    found = [_plain(match[1]) for term in terms if (match := form.fullmatch(term))]
    return found if len(found) == len(terms) else []


def _plain(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).casefold()
