"""Mail's files under the simulated `~`: the Envelope Index, with the columns that are read, and .emlx files."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from email.message import EmailMessage
from email.utils import getaddresses, parseaddr
from pathlib import Path
from typing import Any
from urllib.parse import unquote

FOLDER = Path("Library/Mail/V10")
INDEX = FOLDER / "MailData/Envelope Index"

# Mail's own indexes that bear on our queries, those that could mislead the planner included.
SCHEMA = """
CREATE TABLE messages (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, global_message_id INTEGER, sender INTEGER,
    subject_prefix TEXT, subject INTEGER, summary INTEGER, date_received INTEGER, mailbox INTEGER,
    read INTEGER DEFAULT 0, flagged INTEGER DEFAULT 0, deleted INTEGER DEFAULT 0, conversation_id INTEGER);
CREATE TABLE addresses (ROWID INTEGER PRIMARY KEY, address TEXT COLLATE NOCASE, comment TEXT);
CREATE TABLE subjects (ROWID INTEGER PRIMARY KEY, subject TEXT);
CREATE TABLE summaries (ROWID INTEGER PRIMARY KEY, summary TEXT);
CREATE TABLE recipients (ROWID INTEGER PRIMARY KEY, message INTEGER, address INTEGER);
CREATE TABLE attachments (ROWID INTEGER PRIMARY KEY, message INTEGER, name TEXT);
CREATE TABLE labels (message_id INTEGER, mailbox_id INTEGER, PRIMARY KEY (message_id, mailbox_id)) WITHOUT ROWID;
CREATE TABLE mailboxes (ROWID INTEGER PRIMARY KEY, url TEXT, total_count INTEGER, unread_count INTEGER);
CREATE INDEX by_date ON messages (date_received);
CREATE INDEX by_deleted ON messages (deleted);
CREATE INDEX by_deleted_date ON messages (deleted, date_received);
CREATE INDEX by_deleted_mailbox ON messages (deleted, mailbox);
CREATE INDEX by_mailbox_date ON messages (mailbox, date_received);
CREATE INDEX by_sender ON messages (sender);
CREATE INDEX by_conversation ON messages (conversation_id);
CREATE INDEX unread ON messages (read, deleted, global_message_id, mailbox) WHERE read = 0 AND deleted = 0;
CREATE INDEX recipients_by_message ON recipients (message, address);
CREATE INDEX recipients_by_address ON recipients (address);
CREATE INDEX attachments_by_message ON attachments (message, name);
CREATE INDEX labels_by_mailbox ON labels (mailbox_id);
"""
MEMBERS = """FROM messages WHERE NOT deleted
    AND (mailbox = {box} OR messages.ROWID IN (SELECT message_id FROM labels WHERE mailbox_id = {box}))"""


@contextmanager
def opened(home: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(home / INDEX)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        yield db


def recount(db: sqlite3.Connection) -> None:
    members = MEMBERS.format(box="mailboxes.ROWID")
    db.execute(f"UPDATE mailboxes SET (total_count, unread_count) = (SELECT count(*), total(NOT read) {members})")


def add(
    db: sqlite3.Connection, box: int, message: EmailMessage, received: float, labels: Sequence[int] = (), **more: Any
) -> int:
    """Indexes a message, and gives its id. `more` are further columns."""

    def insert(table: str, **row: object) -> int:
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return db.execute(sql, [*row.values()]).lastrowid or 0

    def person(name: str, address: str) -> int:
        known = db.execute("SELECT ROWID FROM addresses WHERE address = ? AND comment = ?", [address, name]).fetchone()
        return int(known[0]) if known else insert("addresses", address=address, comment=name)

    subject, plain = str(message["subject"] or ""), message.get_body(("plain",))
    prefix = "Re: " if subject.startswith("Re: ") else None
    opening = plain and " ".join(plain.get_content().split())[:1000]
    id = insert(
        "messages",
        sender=person(*parseaddr(message["from"])),
        subject_prefix=prefix,
        subject=insert("subjects", subject=subject.removeprefix("Re: ")),
        summary=insert("summaries", summary=opening) if opening else None,
        date_received=int(received),
        mailbox=box,
        **more,
    )
    db.execute("UPDATE messages SET conversation_id = coalesce(conversation_id, ROWID) WHERE ROWID = ?", [id])
    for each in getaddresses([*message.get_all("to", []), *message.get_all("cc", [])]):
        insert("recipients", message=id, address=person(*each))
    for part in message.iter_attachments():
        insert("attachments", message=id, name=part.get_filename())
    for label in labels:
        insert("labels", message_id=id, mailbox_id=label)
    recount(db)
    return id


def file_of(db: sqlite3.Connection, id: int) -> Path:
    """Relative to `~`."""
    sql = "SELECT url FROM mailboxes WHERE ROWID = (SELECT mailbox FROM messages WHERE ROWID = ?)"
    account, *names = unquote(db.execute(sql, [id]).fetchone()[0]).split("/")[2:]
    shard = str(id // 1000)[::-1] if id >= 1000 else ""
    return FOLDER.joinpath(account, *(f"{name}.mbox" for name in names), "STORE/Data", *shard, f"Messages/{id}.emlx")


def emlx(source: bytes) -> bytes:
    return b"%-10d\n%b<?xml version='1.0'?>\n<plist version='1.0'><dict/></plist>\n" % (len(source), source)


def write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def letter(sender: str, to: str, subject: str, body: str, **headers: str) -> EmailMessage:
    message = EmailMessage()
    for name, value in {"From": sender, "To": to, "Subject": subject, **headers}.items():
        if value:
            message[name.replace("_", "-").title()] = value
    message.set_content(body, cte="quoted-printable")
    return message
