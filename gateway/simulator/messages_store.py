"""chat.db under the simulated `~`, with the columns that are read."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from gateway.workers.epoch import to_apple_nanoseconds

STORE = Path("Library/Messages/chat.db")

# Messages' own indexes that bear on our queries, those that could mislead the planner included.
SCHEMA = """
CREATE TABLE message (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, guid TEXT, text TEXT, handle_id INTEGER DEFAULT 0,
    subject TEXT, attributedBody BLOB, service TEXT, error INTEGER DEFAULT 0, date INTEGER,
    is_finished INTEGER DEFAULT 1, is_from_me INTEGER DEFAULT 0, is_read INTEGER DEFAULT 1,
    is_system_message INTEGER DEFAULT 0, is_sent INTEGER DEFAULT 0, cache_has_attachments INTEGER DEFAULT 0,
    item_type INTEGER DEFAULT 0, associated_message_guid TEXT, associated_message_type INTEGER DEFAULT 0,
    date_retracted INTEGER, date_edited INTEGER, part_count INTEGER, associated_message_emoji TEXT);
CREATE TABLE handle (ROWID INTEGER PRIMARY KEY, id TEXT UNIQUE);
CREATE TABLE chat (ROWID INTEGER PRIMARY KEY, guid TEXT UNIQUE, style INTEGER, chat_identifier TEXT,
    service_name TEXT, display_name TEXT);
CREATE TABLE chat_handle_join (chat_id INTEGER, handle_id INTEGER, UNIQUE (chat_id, handle_id));
CREATE TABLE chat_message_join (chat_id INTEGER, message_id INTEGER, message_date INTEGER,
    PRIMARY KEY (chat_id, message_id));
CREATE TABLE attachment (ROWID INTEGER PRIMARY KEY, transfer_name TEXT, hide_attachment INTEGER DEFAULT 0);
CREATE TABLE message_attachment_join (message_id INTEGER, attachment_id INTEGER, UNIQUE (message_id, attachment_id));
CREATE INDEX by_date ON message (date);
CREATE INDEX by_read ON message (is_read, is_from_me, is_finished);
CREATE INDEX by_target ON message (associated_message_guid) WHERE associated_message_guid IS NOT NULL;
CREATE INDEX unread ON message (is_read, is_finished, is_from_me, date DESC, ROWID DESC)
    WHERE is_read = 0 AND is_finished = 1 AND is_from_me = 0;
CREATE INDEX joins_by_message ON chat_message_join (message_id);
CREATE INDEX joins_by_date ON chat_message_join (chat_id, message_date, message_id);
"""
_HEAD = (
    b"\x04\x0bstreamtyped\x81\xe8\x03\x84\x01@\x84\x84\x84\x12NSAttributedString\x00\x84\x84\x08NSObject\x00\x85"
    b"\x92\x84\x84\x84\x08NSString\x01\x94\x84\x01+"
)
_NO_ATTRIBUTES = b"\x92\x84\x84\x84\x0cNSDictionary\x00\x94\x84\x01i\x00\x86\x86"


@contextmanager
def opened(home: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(home / STORE)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        yield db


def archived(text: str) -> bytes:
    """An NSAttributedString as a typedstream."""
    data, units = text.encode(), len(text.encode("utf-16-le")) // 2
    return _HEAD + _number(len(data)) + data + b"\x86\x84\x02iI\x01" + _number(units) + _NO_ATTRIBUTES


def add_chat(db: sqlite3.Connection, *handles: str, title: str = "", service: str = "iMessage") -> int:
    group = len(handles) > 1
    name = f"chat{db.execute('SELECT count(*) FROM chat').fetchone()[0]}" if group else handles[0]
    guid = f"{service};{'+' if group else '-'};{name}"
    sql = "INSERT INTO chat VALUES (NULL, ?, ?, ?, ?, ?)"
    chat = db.execute(sql, [guid, 43 if group else 45, name, service, title]).lastrowid or 0
    for handle in handles:
        db.execute("INSERT OR IGNORE INTO handle (id) VALUES (?)", [handle])
        db.execute("INSERT INTO chat_handle_join SELECT ?, ROWID FROM handle WHERE id = ?", [chat, handle])
    return chat


def add(db: sqlite3.Connection, chat: int | None, sender: str | None, words: str, at: float, **more: Any) -> int:
    """A message from a handle or, without one, from the owner. `more` are further columns."""
    handle = db.execute("SELECT ROWID FROM handle WHERE id = ?", [sender]).fetchone()
    service = db.execute("SELECT service_name FROM chat WHERE ROWID = ?", [chat]).fetchone()
    row = {
        "guid": str(uuid.uuid4()).upper(),
        "attributedBody": archived(words) if words else None,
        "date": to_apple_nanoseconds(at),
        "service": service and service[0],
        **({"handle_id": handle[0]} if sender else {"is_from_me": 1, "is_sent": 1}),
        **more,
    }
    sql = f"INSERT INTO message ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    id = db.execute(sql, [*row.values()]).lastrowid or 0
    if chat:
        db.execute("INSERT INTO chat_message_join VALUES (?, ?, ?)", [chat, id, row["date"]])
    return id


def _number(value: int) -> bytes:
    if value < 0x80:
        return bytes([value])
    return b"\x81" + value.to_bytes(2, "little") if value < 0x8000 else b"\x82" + value.to_bytes(4, "little")
