"""Finding files. Names come from the disk itself, and contents from Spotlight."""

import os
import re
import time
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.files import guarded
from gateway.tools.finder import tool
from gateway.tools.finder.items import describe
from gateway.tools.lists import Cursor, Limit, page
from gateway.tools.paths import Item, PathGuard
from gateway.tools.paths.names import key
from gateway.workers.commands import Flag

MAX_FOUND = 1000
WALK_SECONDS = 10

_PROBES = 30
# Every character that means something in a Spotlight query is ASCII punctuation, so a word holds none.
_WORD = re.compile(r"[^\s\x00-/:-@\[-`{-\x7f]+")
_UNINDEXED = "Spotlight has not indexed it, so contents were not searched."


@dataclass
class _Found:
    items: dict[Path, Item] = field(default_factory=dict)
    gaps: list[dict[str, str]] = field(default_factory=list)

    def add(self, guard: PathGuard, paths: Iterable[Path]) -> None:
        self.items |= {item.path: item for item in islice(guard.visible(paths), MAX_FOUND + 1)}

    def miss(self, folders: Iterable[Item], reason: str) -> None:
        self.gaps += [{"folder": folder.shown, "reason": reason} for folder in folders]


@tool.action(Tier.READ)
async def search(
    call: Call,
    query: Name,
    folder: Name | None = None,
    by: Literal["name", "content"] | None = None,
    limit: Limit = 50,
    cursor: Cursor | None = None,
) -> object:
    """Find files by name or content.

    A file matches if its name holds every word of `query`, or if its text holds words that begin with them. Nothing
    in `query` is a wildcard or an operator. The newest come first, from at most 1,000 matches.

    Contents come from Spotlight. `not_searched` names the folders that macOS refused, and those that Spotlight
    has not indexed, as far as the top two levels show that.
    """
    words = _WORD.findall(unicodedata.normalize("NFC", query))
    if not query.strip() or (by == "content" and not words):
        raise CallError("invalid_arguments", "query has no letters or digits to look for.", "")
    scopes = await guarded(call, lambda guard: [guard.folder(folder)] if folder else guard.roots())
    if not scopes:
        raise CallError(
            "not_allowed", "No folder is within reach.", "The owner can set file_roots, and this agent's folders."
        )
    found = _Found()
    if by != "content":
        await guarded(call, lambda guard: _by_name(guard, scopes, key(query).split(), found), WALK_SECONDS + 10)
    if by != "name" and words:
        await _by_content(call, scopes, words, found)
    if not found.items and {scope.shown for scope in scopes} <= {gap["folder"] for gap in found.gaps}:
        message = f"Nothing was found, but the search was not complete. {found.gaps[0]['reason']}"
        raise CallError("unavailable", message, 'Search with by: "name", or in another folder.')
    if len(found.items) > MAX_FOUND:
        found.miss(scopes, f"The search stopped at {MAX_FOUND:,} matches.")
    items = sorted(found.items.values(), key=lambda item: (-item.stat.st_mtime_ns, item.shown))[:MAX_FOUND]
    result = page(items, limit, cursor, describe)
    return result | {"partial": result["partial"] or bool(found.gaps), "not_searched": found.gaps[:50]}


def _by_name(guard: PathGuard, scopes: list[Item], parts: list[str], found: _Found) -> None:
    until = time.monotonic() + WALK_SECONDS
    for scope in scopes:
        for folder, names in guard.walk(scope):
            if len(found.items) > MAX_FOUND:
                return
            if time.monotonic() > until:
                found.miss([scope], f"The search by name stopped after {WALK_SECONDS} seconds.")
                break
            if names is None:
                found.miss(guard.visible([folder]), "macOS refused access to it.")
                continue
            keyed = [(key(name), name) for name in names]
            for part in parts:
                keyed = [each for each in keyed if part in each[0]]
            found.add(guard, (folder / name for _, name in sorted(keyed)))


async def _by_content(call: Call, scopes: list[Item], words: list[str], found: _Found) -> None:
    """Spotlight answers an unindexed folder with silence, so it is also asked for items that are known to be there."""
    hits = await _spotlight(call, scopes, " && ".join(f'kMDItemTextContent == "{word}*"cdw' for word in words))
    await guarded(call, lambda guard: found.add(guard, hits))
    probes = await guarded(call, lambda guard: {scope: _probes(guard, scope, found) for scope in scopes})
    patterns = {_pattern(probe.path.name) for each in probes.values() for probe in each}
    if not patterns:
        return
    asked = " || ".join(f'kMDItemFSName == "{pattern}"cd' for pattern in sorted(patterns))
    indexed = {key(str(path)) for path in await _spotlight(call, scopes, asked)}
    for scope, each in probes.items():
        absent = [probe for probe in each if key(str(probe.path)) not in indexed]
        found.miss([scope] if each and absent == each else (probe for probe in absent if probe.is_folder), _UNINDEXED)


def _probes(guard: PathGuard, scope: Item, found: _Found) -> list[Item]:
    """Folders first, since it is folders that the owner can keep out of the index."""
    try:
        inside = [item for item in guard.entries(scope) if item.path.parent == scope.path]
    except PermissionError:
        found.miss([scope], "macOS refused access to it.")
        return []
    return [item for item in inside if item.is_folder][:_PROBES] + [item for item in inside if not item.is_folder][:3]


def _pattern(name: str) -> str:
    """A file's name is someone else's text too."""
    return re.sub(r"[^\w .-]+", "*", unicodedata.normalize("NFC", name))


async def _spotlight(call: Call, scopes: list[Item], query: str) -> list[Path]:
    places = [part for scope in scopes for part in (Flag("-onlyin"), scope.path)]
    output = await call.command("/usr/bin/mdfind", Flag("-0"), *places, query, deadline=20)
    output.check()
    return await call.files(lambda: [Path(os.fsdecode(path)) for path in sorted(output.stdout.split(b"\0")) if path])
