"""Searching the API reference that is installed with Hammerspoon."""

import json
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from gateway.agents import Tier
from gateway.errors import CallError, suggest
from gateway.tools.action import single
from gateway.tools.call import Call

DETAILED = 3


class Entry(NamedTuple):
    module: str
    name: str
    """In lower case, with a dot before a method too: `hs.window.setframe`."""
    signature: str
    summary: str
    packed_doc: bytes


@single(Tier.OBSERVE)
async def hs_api_search(
    call: Call,
    query: Annotated[str, Field(min_length=2, max_length=100)],
    module: Annotated[str, Field(min_length=1, max_length=60)] | None = None,
    limit: Annotated[int, Field(ge=1, le=25)] = 10,
) -> object:
    """Search Hammerspoon's API.

    Each word must be in an entry's name or summary. Matches by name come first, and the first three have their whole
    `doc`. `module`, with or without `hs.`, includes its submodules.
    """
    if not (words := query.lower().replace(":", ".").replace("()", "").split()):
        raise CallError("invalid_arguments", "The query has no words.", "")
    path = Path(await call.hs("hammerspoon.reference"))
    return await call.files(lambda: _search(_entries(path), words, module, limit))


def _search(entries: list[Entry], words: list[str], module: str | None, limit: int) -> dict[str, Any]:
    if module:
        wanted = f"hs.{module.strip().lower()}.".replace("hs.hs.", "hs.")
        inside = [entry for entry in entries if f"{entry.module.lower()}.".startswith(wanted)]
        if not inside:
            close = suggest(wanted[:-1], list({entry.module for entry in entries}))
            raise CallError("not_found", f"Hammerspoon has no module {module!r}.{close}", "Leave `module` out.")
        entries = inside

    def rank(entry: Entry) -> tuple[bool, int, int]:
        exact = f".{entry.name}".endswith((f".{''.join(words)}", f".{'.'.join(words)}"))
        return not exact, -sum(word in entry.name for word in words), len(entry.name)

    for word in set(words):
        entries = [entry for entry in entries if word in entry.name or word in entry.summary.lower()]
    items = [
        {"module": entry.module, "signature": entry.signature, "summary": entry.summary}
        | ({"doc": zlib.decompress(entry.packed_doc).decode()} if place < DETAILED else {})
        for place, entry in enumerate(sorted(entries, key=rank)[:limit])
    ]
    return {"items": items, "partial": len(entries) > limit, "total": len(entries)}


def _entries(path: Path) -> list[Entry]:
    try:
        return _index(path, path.stat().st_mtime_ns)
    except OSError, ValueError, KeyError, TypeError:
        hint = "Ask the owner to install Hammerspoon again."
        raise CallError("unavailable", "Hammerspoon's API reference is missing or cannot be read.", hint) from None


@lru_cache(maxsize=1)
def _index(path: Path, modified: int) -> list[Entry]:
    # The hook drops each module's bulk as it is parsed, and lets the event loop run, which one call into C would not.
    modules = json.loads(path.read_bytes(), object_hook=_condense)
    return [entry for entries in modules for entry in entries]


def _condense(fields: dict[str, Any]) -> object:
    if "items" not in fields:
        return fields
    module = fields["name"]
    own = [(module, module, fields)]
    members = [(f"{module}.{item['name']}", item["signature"], item) for item in fields["items"]]
    return [
        Entry(module, name.lower(), signature, about["desc"], zlib.compress(about["doc"].encode(), 1))
        for name, signature, about in own + members
    ]
