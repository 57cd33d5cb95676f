"""Finding messages in the Envelope Index."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gateway import clock
from gateway.errors import CallError
from gateway.tools.codes import Mask
from gateway.tools.lists import exactly_one
from gateway.tools.mail.boxes import Box, Store
from gateway.tools.mail.readable import visible
from gateway.tools.timeline import Span
from gateway.tools.words import Words, comparable

_FEW = 1000
_SELECT = """
    SELECT m.ROWID AS id, m.date_received, m.mailbox, m.read, m.flagged, m.conversation_id,
        coalesce(m.subject_prefix, '') || coalesce(s.subject, '') AS subject, p.summary, a.address, a.comment,
        (SELECT count(*) FROM attachments WHERE message = m.ROWID) AS attachments,
        (SELECT group_concat(mailbox_id) FROM labels WHERE message_id = m.ROWID) AS labels,
        (SELECT group_concat(trim(coalesce(t.comment, '') || ' <' || t.address || '>'), ', ')
            FROM recipients r JOIN addresses t ON t.ROWID = r.address WHERE r.message = m.ROWID) AS recipients
    FROM messages m {hint} LEFT JOIN subjects s ON s.ROWID = m.subject LEFT JOIN summaries p ON p.ROWID = m.summary
        LEFT JOIN addresses a ON a.ROWID = m.sender
    WHERE m.deleted = 0 AND """
_UNREAD = "FROM messages m WHERE m.read = 0 AND m.deleted = 0"


@dataclass(frozen=True, slots=True)
class Entry:
    """A message as the index has it, with codes hidden."""

    id: int
    received: int
    home: Box
    """Where its file is. Gmail keeps everything in All Mail, and the other mailboxes are labels."""
    box: Box
    subject: str
    sender: str
    recipients: str
    opening: str
    row: sqlite3.Row

    def shown(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "date": clock.iso(self.received),
            "from": self.sender,
            "subject": self.subject,
            "snippet": self.opening[:200],
            "unread": not self.row["read"],
            "flagged": bool(self.row["flagged"]),
            "attachments": self.row["attachments"],
            "mailbox": self.box.path,
            "account": self.box.account,
        }


def entries(
    db: sqlite3.Connection, store: Store, boxes: list[Box], span: Span, *, unread: bool = False, words: Words | None
) -> Iterator[Entry]:
    """Newest first. Words are matched after masking, so that a search tells nothing about a code."""
    values: dict[str, object] = {}
    tests = [_inside(boxes), *["+m.read = 0"] * unread]
    tests += [_mentions(sieve) for sieve in words.sieves(values)] if words else []
    rows = _numbers(box.row for box in boxes)
    labelled = f"SELECT message_id FROM labels WHERE mailbox_id IN {rows}"
    members = f"SELECT ROWID AS id FROM messages WHERE mailbox IN {rows} UNION ALL {labelled}"
    hint = ""
    # Walking the date index is quick only if the wanted rows are common. Rare ones are fetched by id.
    for candidates in [*[f"SELECT ROWID AS id {_UNREAD}"] * unread, members]:
        count, ids = db.execute(f"SELECT count(*), group_concat(id) FROM ({candidates} LIMIT {_FEW})").fetchone()
        if count < _FEW:
            hint, tests = "NOT INDEXED", [f"m.ROWID IN ({ids or ''})", *tests]
            break
    sql = _SELECT.format(hint=hint) + " AND ".join([*tests, span.sql("m.date_received", "m.ROWID")])
    for row in db.execute(sql, values):
        entry = _entry(store, row, boxes)
        if words is None or words.match(entry.subject, entry.sender, entry.recipients, entry.opening):
            yield entry


def thread_of(db: sqlite3.Connection, store: Store, entry: Entry, span: Span) -> Iterator[Entry]:
    conversation = entry.row["conversation_id"]
    same = f"SELECT ROWID FROM messages WHERE conversation_id = {conversation:d}" if conversation > 0 else entry.id
    kept = _inside([*store.choose("all"), entry.home if entry.home.row in store.boxes else entry.box])
    where = f"m.ROWID IN ({same}) AND {kept} AND {span.sql('m.date_received', 'm.ROWID')}"
    return (_entry(store, row, []) for row in db.execute(_SELECT.format(hint="NOT INDEXED") + where))


def count_unread(db: sqlite3.Connection, boxes: list[Box], up_to: int | None = None) -> tuple[int, int | None]:
    """How many, and the highest id among them."""
    sql = f"SELECT count(*), max(m.ROWID) {_UNREAD} AND {_inside(boxes)} AND (:id IS NULL OR m.ROWID <= :id)"
    count, highest = db.execute(sql, {"id": up_to}).fetchone()
    return count, highest


def has_recipient(db: sqlite3.Connection, boxes: list[Box], address: str) -> bool:
    people = "SELECT ROWID FROM addresses WHERE address = ? COLLATE NOCASE"
    sql = f"SELECT 1 FROM recipients r CROSS JOIN messages m ON m.ROWID = r.message WHERE r.address IN ({people})"
    return db.execute(f"{sql} AND {_inside(boxes)} LIMIT 1", [address]).fetchone() is not None


async def by_id(store: Store, id: int) -> Entry | None:
    def read(db: sqlite3.Connection) -> Entry | None:
        row = db.execute(_SELECT.format(hint="") + "m.ROWID = ?", [id]).fetchone()
        return _entry(store, row, []) if row and row["mailbox"] in store.homes and _boxes(store, row) else None

    return await store.call.query(store.index, read)


async def find(store: Store, id: int | None, subject: str | None = None, mailbox: str = "all") -> Entry:
    """The one message that is meant. A whole subject counts before part of one, and several are an error."""
    exactly_one(id=id, subject=subject)
    if id is not None:
        if entry := await by_id(store, id):
            return entry
        raise CallError("not_found", "No message has that id.", "Ids change when mail is moved. List it again.")
    if not store.call.may_read:
        raise CallError("not_allowed", "Naming a message by its subject needs the read tier.", "Give its id.")
    wanted, boxes, words = comparable(subject or ""), store.choose(mailbox), Words(subject or "")

    def read(db: sqlite3.Connection) -> list[Entry]:
        found = entries(db, store, boxes, Span(), words=words)
        return list(islice((entry for entry in found if wanted in comparable(entry.subject)), _FEW))

    matches = await store.call.query(store.index, read)
    if len(matches) < _FEW:
        matches = [entry for entry in matches if comparable(entry.subject) == wanted] or matches
    if len(matches) == 1:
        return matches[0]
    if not matches:
        raise CallError("not_found", "No message has that subject.", "Use `search`, and give an id.")
    choices = "; ".join(f"{each.subject[:80]!r}, {clock.iso(each.received)} (id {each.id})" for each in matches[:10])
    raise CallError("ambiguous", "Several messages match.", "Name one by its id.", private=f"They include: {choices}.")


def _mentions(sieve: Callable[[str], str]) -> str:
    people = f"(SELECT ROWID FROM addresses WHERE {sieve('address')} OR {sieve('comment')})"
    texts = " OR ".join(map(sieve, ("s.subject", "p.summary", "m.subject_prefix")))
    return (
        f"({texts} OR +m.sender IN {people} OR +m.ROWID IN (SELECT message FROM recipients WHERE address IN {people}))"
    )


def _numbers(numbers: Iterable[int]) -> str:
    return f"({', '.join(map(str, numbers))})"


def _inside(boxes: list[Box]) -> str:
    # The plus signs keep SQLite from choosing an index that would make it sort every row.
    rows = _numbers(box.row for box in boxes)
    labelled = f"EXISTS (SELECT 1 FROM labels WHERE message_id = m.ROWID AND +mailbox_id IN {rows})"
    return f"(+m.mailbox IN {rows} OR {labelled})"


def _boxes(store: Store, row: sqlite3.Row) -> list[Box]:
    """Of a message's labels and its home, those that the agent can reach."""
    rows = [*map(int, (row["labels"] or "0").split(",")), row["mailbox"]]
    return [store.boxes[each] for each in rows if each in store.boxes]


def _entry(store: Store, row: sqlite3.Row, asked: list[Box]) -> Entry:
    home = store.homes[row["mailbox"]]
    box = min(_boxes(store, row), key=lambda each: (each not in asked, each.role != "inbox", each.role is None))
    sender = f"{row['comment']} <{row['address']}>" if row["comment"] else row["address"]
    texts = [visible(text or "") for text in (row["subject"], row["summary"], sender, row["recipients"])]
    subject, opening, sender, recipients = map(Mask(store.call, *texts[:3]), texts)
    return Entry(row["id"], row["date_received"] or 0, home, box, subject, sender, recipients, opening, row)
