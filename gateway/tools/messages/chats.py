"""Conversations and the people in them. Every action finds its chats here."""

import sqlite3
from dataclasses import dataclass

from gateway.errors import CallError
from gateway.tools.contacts.directory import Directory, same_handle
from gateway.tools.contacts.handles import bare
from gateway.tools.lists import fold
from gateway.tools.timeline import Span

_GROUP = 43
_LATEST = "(SELECT max(message_date) FROM chat_message_join WHERE chat_id = c.ROWID)"
_SELECT = f"""
    SELECT c.ROWID AS id, c.guid, c.style, c.chat_identifier, c.display_name, c.service_name,
        (SELECT group_concat(h.id, char(10)) FROM chat_handle_join j JOIN handle h ON h.ROWID = j.handle_id
            WHERE j.chat_id = c.ROWID) AS members,
        {_LATEST} AS latest
    FROM chat c"""


@dataclass(frozen=True, slots=True)
class Chat:
    row: int
    id: str
    is_group: bool
    title: str
    members: list[str]
    service: str
    latest: int

    def name(self, people: Directory) -> str:
        return self.title or ", ".join(people.name_for(handle) or handle for handle in self.members)


def labelled(handle: str, people: Directory) -> str:
    return f"{name} ({handle})" if (name := people.name_for(handle)) else handle


def one_chat(db: sqlite3.Connection, row: int) -> Chat:
    return _chat(db.execute(f"{_SELECT} WHERE c.ROWID = ?", [row]).fetchone())


def latest_chats(db: sqlite3.Connection, span: Span, limit: int) -> list[Chat]:
    """The most recently used first. Only those that are given are read in full."""
    dated = f"SELECT c.ROWID AS id, coalesce({_LATEST}, 0) AS latest FROM chat c"
    sql = f"WITH dated AS MATERIALIZED ({dated}) SELECT id FROM dated WHERE {span.sql('latest', 'id')} LIMIT ?"
    return [one_chat(db, row) for (row,) in db.execute(sql, [limit]).fetchall()]


def resolve(db: sqlite3.Connection, people: Directory, wanted: str, may_read: bool) -> tuple[list[Chat], list[str]]:
    """One group, or one person's chats with the latest first, and that person's handles, which may have no chat."""
    if row := db.execute(f"{_SELECT} WHERE c.guid = ?", [wanted]).fetchone():
        return [_chat(row)], []
    handle, key = bare(wanted), fold(wanted.strip())
    if "@" in handle or handle.lstrip("+").isdigit():
        found = _with(db, [handle])
        if len({bare(chat.members[0]) for chat in found}) > 1:
            raise ambiguous(found, people)
        return found, [handle]
    titled = [_chat(row) for row in db.execute(f"{_SELECT} WHERE c.display_name <> ''")]
    exact = [chat for chat in titled if fold(chat.title) == key] + _with(db, [handle])
    try:
        handles = people.handles_for(wanted)
    except CallError:
        if exact:
            return _only(exact, people), []
        raise
    # A whole name counts before part of one, whether it is a person's or a group's.
    if any(key in fold(people.name_for(each) or "").split(" or ") for each in handles):
        named = exact
    elif exact:
        named, handles = exact, []
    else:
        named = [chat for chat in titled if may_read and key and key in fold(chat.title)]
    if named and handles:
        raise ambiguous([*named, *_with(db, handles)], people)
    if named or handles:
        return _only(named, people) or _with(db, handles), handles
    hint = "Give a number with its country code, an address, a whole name or a chat's id."
    raise CallError("not_found", f"No person or chat matches {wanted[:80]!r}.", hint)


def texted(db: sqlite3.Connection, handle: str) -> bool:
    """Whether the owner has sent anything to this one person. Being in a group together does not count."""
    sql = "SELECT 1 FROM chat_message_join j CROSS JOIN message m ON m.ROWID = j.message_id WHERE j.chat_id = ?"
    return any(
        db.execute(f"{sql} AND +m.is_from_me LIMIT 1", [chat.row]).fetchone() for chat in _with(db, [bare(handle)])
    )


def ambiguous(found: list[Chat], people: Directory) -> CallError:
    choices = "; ".join(f"{chat.name(people)[:80]!r} (id {chat.id})" for chat in found[:10])
    return CallError("ambiguous", "More than one chat matches.", "Give a chat's id.", private=f"Among them: {choices}.")


def _only(found: list[Chat], people: Directory) -> list[Chat]:
    if len(found) > 1:
        raise ambiguous(found, people)
    return found


def _with(db: sqlite3.Connection, handles: list[str]) -> list[Chat]:
    """Comparing handles properly is slow, so SQLite first keeps those that end alike."""
    sql = f"{_SELECT} WHERE c.style <> {_GROUP} AND c.chat_identifier LIKE '%' || ?"
    found = {
        row["id"]: _chat(row)
        for handle in handles
        for row in db.execute(sql, [handle[-4:]])
        if same_handle(row["chat_identifier"], handle)
    }
    return sorted(found.values(), key=lambda chat: -chat.latest)


def _chat(row: sqlite3.Row) -> Chat:
    is_group = row["style"] == _GROUP
    members = sorted(set((row["members"] or "").splitlines())) if is_group else [row["chat_identifier"] or ""]
    title, service = row["display_name"] or "", row["service_name"] or ""
    return Chat(row["id"], row["guid"], is_group, title, members, service, row["latest"] or 0)
