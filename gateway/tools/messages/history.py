"""Reading chat.db as Messages shows it: reactions belong to their message, and deleted ones are gone."""

import heapq
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gateway import clock
from gateway.tools.call import Call
from gateway.tools.codes import Mask
from gateway.tools.contacts.directory import Directory
from gateway.tools.messages.bodies import TEXT, text_of
from gateway.tools.messages.chats import Chat, labelled, one_chat
from gateway.tools.timeline import Span
from gateway.tools.words import Words
from gateway.workers.epoch import from_apple_nanoseconds

_REACTIONS = dict(enumerate(("love", "like", "dislike", "laugh", "emphasis", "question", "emoji", "sticker"), 2000))
_REMOVED = 1000
"""Added to a reaction's number when it is taken back."""

_COLUMNS = """m.ROWID AS id, m.guid, m.text, m.attributedBody, m.subject, m.date, m.is_from_me, m.is_read, m.service,
    m.error, m.date_edited, m.date_retracted, m.part_count, m.cache_has_attachments,
    (SELECT id FROM handle WHERE ROWID = m.handle_id) AS handle"""
_SPOKEN = "+m.item_type = 0 AND m.associated_message_type NOT BETWEEN 2000 AND 3999"
# A message in Recently Deleted keeps its row, and is in no chat.
_CHAT = "(SELECT chat_id FROM chat_message_join WHERE message_id = m.ROWID)"
_UNREAD = "m.is_read = 0 AND m.is_finished = 1 AND m.is_from_me = 0 AND +m.is_system_message = 0"


@dataclass(frozen=True, slots=True)
class Said:
    """One message, with codes hidden."""

    row: sqlite3.Row
    text: str | None
    subject: str
    mask: Mask

    def key(self) -> tuple[int, int]:
        return self.row["position"], self.row["id"]


class History:
    def __init__(self, db: sqlite3.Connection, call: Call, people: Directory) -> None:
        self._db = db
        self._call = call
        self._people = people
        self._chats: dict[int, tuple[str, str]] = {}

    def messages(self, span: Span, chats: list[Chat] | None, words: Words | None, unread: bool) -> Iterator[Said]:
        """Newest first. Words are matched after masking, so that a search tells nothing about a code."""
        values: dict[str, object] = {}
        sieves = [sieve(TEXT) for sieve in words.sieves(values)] if words else []
        where = " AND ".join([*sieves, *[_UNREAD] * unread, _SPOKEN])
        if chats is None:
            source = f"m.date AS position, {_CHAT} AS chat FROM message m WHERE {where} AND chat IS NOT NULL"
            queries = [f"{source} AND {span.sql('m.date', 'm.ROWID')}"]
        else:
            source = "j.message_date AS position, j.chat_id AS chat FROM chat_message_join j CROSS JOIN message m"
            order = span.sql("j.message_date", "j.message_id")
            queries = [
                f"{source} ON m.ROWID = j.message_id WHERE chat = {c.row} AND {where} AND {order}" for c in chats
            ]
        cursors = [map(self._said, self._db.execute(f"SELECT {_COLUMNS}, {query}", values)) for query in queries]
        found = heapq.merge(*cursors, key=Said.key, reverse=True)
        return (said for said in found if words is None or words.match(said.text or ""))

    def count_unread(self) -> int:
        sql = f"SELECT count(*) FROM message m WHERE {_UNREAD} AND {_SPOKEN} AND {_CHAT} IS NOT NULL"
        return int(self._db.execute(sql).fetchone()[0])

    def shown(self, said: Said) -> dict[str, Any]:
        row = said.row
        if row["chat"] not in self._chats:
            chat = one_chat(self._db, row["chat"])
            self._chats[chat.row] = chat.id, chat.name(self._people)
        files = [said.mask(name) for name in self._files(row)]
        # Unsending empties a message and stamps it as edited.
        unsent = bool(row["date_retracted"] or (row["date_edited"] and said.text == "" and not files))
        extras = {
            "subject": said.subject,
            "attachments": files,
            "reactions": self._reactions(row),
            "unread": not (row["is_read"] or row["is_from_me"]),
            "edited": bool(row["date_edited"]) and not unsent,
            "unsent": unsent,
            "failed": bool(row["error"] and row["is_from_me"]),
            "unreadable": said.text is None,
            "code_masked": said.mask.found,
        }
        return {
            "id": row["id"],
            "date": clock.iso(from_apple_nanoseconds(row["date"])),
            "chat_id": self._chats[row["chat"]][0],
            "chat": self._chats[row["chat"]][1],
            "from": self._who(row),
            "text": said.text,
            "service": row["service"],
            **{name: value for name, value in extras.items() if value},
        }

    def _said(self, row: sqlite3.Row) -> Said:
        text = "" if row["date_retracted"] else text_of(row)
        text = text and text.replace("\ufffc", "")
        mask = Mask(self._call, row["subject"], text, *self._files(row))
        return Said(row, text and mask(text), mask(row["subject"] or ""), mask)

    def _who(self, row: sqlite3.Row | dict[str, Any]) -> str:
        return "me" if row["is_from_me"] else labelled(row["handle"] or "unknown", self._people)

    def _files(self, row: sqlite3.Row) -> list[str]:
        sql = """SELECT coalesce(a.transfer_name, 'unnamed') FROM message_attachment_join j
            JOIN attachment a ON a.ROWID = j.attachment_id WHERE j.message_id = ? AND NOT a.hide_attachment"""
        return [name for (name,) in self._db.execute(sql, [row["id"]])] if row["cache_has_attachments"] else []

    def _reactions(self, row: sqlite3.Row) -> list[dict[str, str]]:
        """Each person's latest to each part. `m.*`, because the emoji's column came only with macOS 15."""
        parts = range(min(max(row["part_count"] or 0, 10), 100))
        targets = [prefix + row["guid"] for prefix in ("", "bp:", *(f"p:{part}/" for part in parts))]
        sql = f"""SELECT m.*, (SELECT id FROM handle WHERE ROWID = m.handle_id) AS handle FROM message m
            WHERE m.associated_message_guid IN ({", ".join("?" * len(targets))}) ORDER BY +m.date, +m.ROWID"""
        latest: dict[tuple[str, str], str] = {}
        for each in map(dict, self._db.execute(sql, targets)):
            kind, key = each["associated_message_type"], (self._who(each), each["associated_message_guid"])
            if kind in _REACTIONS:
                latest[key] = each.get("associated_message_emoji") or _REACTIONS[kind]
            elif kind - _REMOVED in _REACTIONS:
                latest.pop(key, None)
        return [{"from": who, "reaction": reaction} for (who, _), reaction in latest.items()]
