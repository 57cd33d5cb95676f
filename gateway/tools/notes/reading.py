"""The actions that read notes."""

import asyncio
from typing import Any

from gateway import clock
from gateway.agents import Tier
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.lists import Cursor, Limit, page
from gateway.tools.notes import tool
from gateway.tools.notes.library import Folder, Library
from gateway.tools.words import Words

_LISTED = "name", "modification date", "password protected"
_SNIPPET = 160


@tool.action(Tier.READ)
async def list_(call: Call, folder: Name | None = None, limit: Limit = 20, cursor: Cursor | None = None) -> object:
    """List notes, last changed first.

    Notes in Recently Deleted are listed only when `folder` names it.
    """
    rows = await (await Library.load(call)).rows(folder, *_LISTED)
    return page(_newest_first(rows), limit, cursor, _item)


@tool.action(Tier.READ)
async def search(
    call: Call, query: Name, folder: Name | None = None, limit: Limit = 10, cursor: Cursor | None = None
) -> object:
    """Find notes by title or text.

    Every word must occur, in any order and letter case. Double quotes keep a phrase together.
    Of a locked note, only the title is searched.
    """
    words = Words(query)
    rows = await (await Library.load(call)).rows(folder, *_LISTED, "plaintext")
    found = await asyncio.to_thread(lambda: [row for row in rows if words.match(row["name"] or "", _text(row))])
    results = page(
        _newest_first(found), limit, cursor, lambda row: _item(row) | {"snippet": words.excerpt(_text(row), _SNIPPET)}
    )
    return results | {"locked_notes": sum(row["password protected"] is not False for row in rows)}


@tool.action(Tier.READ)
async def read(call: Call, title: Name | None = None, id: Name | None = None) -> object:
    """Read a note's whole text.

    A locked note is refused. A note in Recently Deleted can be named only by its id.
    """
    note = await (await Library.load(call)).note(title, id)
    note.require_unlocked()
    return {
        "id": note.id,
        "title": note.title,
        **_whereabouts(note.folder),
        "text": note.text,
        "attachments": await call.send(note.ref.every("attachment").get("name")),
        "shared": note.shared,
        "created": clock.iso(note.created),
        "modified": clock.iso(note.modified),
    }


@tool.action(Tier.READ)
async def folders(call: Call, limit: Limit = 100, cursor: Cursor | None = None) -> object:
    """List folders.

    Other actions take a folder's id, its name, or `account/name`.
    """

    def show(folder: Folder) -> dict[str, object]:
        flags = {"shared": folder.shared, "trash": folder.trash == "yes"}
        return {"id": folder.id, "name": folder.name, "account": folder.account, "notes": len(folder.note_ids)} | flags

    return page((await Library.load(call)).folders, limit, cursor, show)


@tool.action(Tier.READ)
async def count(call: Call, folder: Name | None = None) -> object:
    """Count notes.

    Notes in Recently Deleted count only when `folder` names it.
    """
    return {"count": len((await Library.load(call)).filed(folder))}


def _newest_first(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(rows, key=lambda row: (row["modification date"], row["id"]), reverse=True)


def _item(row: dict[str, Any]) -> dict[str, object]:
    state = {"modified": clock.iso(row["modification date"]), "locked": row["password protected"] is not False}
    return {"id": row["id"], "title": row["name"], **_whereabouts(row["folder"]), **state}


def _whereabouts(folder: Folder) -> dict[str, object]:
    return {"folder": folder.name, "account": folder.account, **({"deleted": True} if folder.trash == "yes" else {})}


def _text(row: dict[str, Any]) -> str:
    return (row["password protected"] is False and row["plaintext"]) or ""
