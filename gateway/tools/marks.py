"""Marks, by which undo tells that a thing is as a change left it: its id, and a digest of its content.

An inverse takes the mark from after the change as `left`, and the one from before as `was`. Modification dates
are no part of a mark, since syncing moves them.
"""

from hashlib import sha256

import orjson

from gateway.errors import CallError


def mark(id: str, *content: object) -> str:
    return f"{id} {sha256(orjson.dumps(content)).hexdigest()[:32]}"


def id_in(mark: str) -> str:
    return mark.rpartition(" ")[0]


def changed_since(noun: str) -> CallError:
    """Also for a thing that is now outside the agent's limits."""
    return CallError("conflict", f"The {noun} has been changed, moved or deleted since.", "Nothing was undone.")


def back_already(noun: str) -> CallError:
    return CallError("conflict", f"The {noun} is there again.", "Nothing was undone.")


def quoted(title: str) -> str:
    """For the owner's list of changes."""
    return f"“{title[:80]}{'…' * (len(title) > 80)}”"
