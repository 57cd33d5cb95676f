"""Listing, searching and reading mail, from Mail's own files."""

import asyncio
import sqlite3
import time
from itertools import islice
from typing import Any

from gateway import clock
from gateway.agents import Tier
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.dates import DayOrMoment, When
from gateway.tools.lists import Cursor, Limit, bad_cursor, listing, page
from gateway.tools.mail import index, tool
from gateway.tools.mail.boxes import Box, Store, open_store
from gateway.tools.mail.index import Entry
from gateway.tools.mail.letters import Letter, Unreadable, letter_of, on_disk
from gateway.tools.timeline import RowId, Span, cursor_at, first_page, span
from gateway.tools.words import Words

_PIECE, _PIECE_IN_THREAD = 20_000, 4000
_BODIES, _BODY_SECONDS = 500, 5


@tool.action(Tier.READ)
async def mailboxes(
    call: Call, account: Name | None = None, limit: Limit = 200, cursor: Cursor | None = None
) -> object:
    """List mailboxes, with counts.

    Everywhere in this tool, `account` is an account's name, id or address. `mailbox` is an id, a name, one of
    `inbox`, `sent`, `drafts`, `junk` and `trash`, or `all` for everything but the last two.
    Reading mail needs Full Disk Access.
    """

    def show(box: Box) -> object:
        counts = {"messages": box.total, "unread": box.unread}
        return {"id": box.id, "name": box.path, "account": box.account, "role": box.role, **counts}

    return page((await open_store(call, launch=account is not None)).of_account(account), limit, cursor, show)


@tool.action(Tier.READ)
async def unread_count(call: Call, mailbox: Name = "inbox", account: Name | None = None) -> object:
    """Count unread mail."""
    store = await open_store(call, launch=account is not None)
    boxes = store.choose(mailbox, account)
    count, _ = await call.query(store.index, lambda db: index.count_unread(db, boxes))
    return {"unread": count} | store.caveats(mailbox, account)


@tool.action(Tier.READ)
async def unread_list(
    call: Call,
    mailbox: Name = "inbox",
    account: Name | None = None,
    since: DayOrMoment | None = None,
    limit: Limit = 20,
    cursor: Cursor | None = None,
) -> object:
    """List unread mail, newest first."""
    return await _list(call, mailbox, account, since, None, limit, cursor, unread=True)


@tool.action(Tier.READ)
async def search(
    call: Call,
    query: Name | None = None,
    mailbox: Name = "inbox",
    account: Name | None = None,
    since: DayOrMoment | None = None,
    until: DayOrMoment | None = None,
    bodies: bool = False,
    limit: Limit = 20,
    cursor: Cursor | None = None,
) -> object:
    """Find or list mail; mailbox may be "all".

    Newest first. Every word of `query` must be in the subject, the sender, the recipients or the opening lines,
    which Mail keeps mostly for recent mail. Double quotes keep a phrase together. `since` is included, and so is
    the whole of a day given as `until`.

    With `bodies`, the words may also be anywhere in the text that `read_body` gives. That is slow, so one call
    looks through 500 messages or for five seconds at most: narrow it by mailbox and date, and follow `next_cursor`
    even from an empty page. `bodies_not_read` counts the messages that are damaged or not downloaded.
    """
    if query is None:
        return await _list(call, mailbox, account, since, until, limit, cursor)
    if bodies:
        within, words = span(since, until, cursor, int), Words(query)
        store = await open_store(call, launch=account is not None)
        found = await _search_bodies(store, store.choose(mailbox, account), within, words, limit)
        return found | store.caveats(mailbox, account)
    found = await _list(call, mailbox, account, since, until, limit, cursor, words=Words(query))
    return found | {"searched": f"Subjects, people and opening lines in {mailbox}. `bodies: true` adds whole bodies."}


@tool.action(Tier.READ)
async def read_body(
    call: Call, id: RowId | None = None, subject: Name | None = None, cursor: Cursor | None = None
) -> object:
    """Read one message.

    Gives the text that Mail shows, 20,000 characters at a time, and lists the attachments. Text that HTML hides by
    the usual means is left out. One-time codes are masked unless the owner allows them; sign-in links are not.
    The message stays unread.
    """
    if cursor and not (cursor.isascii() and cursor.isdigit()):
        raise bad_cursor()
    store = await open_store(call)
    entry = await index.find(store, id, subject)
    return _whole(entry, await letter_of(store, entry), int(cursor or 0), _PIECE)


@tool.action(Tier.READ)
async def thread(call: Call, id: RowId, limit: Limit = 10, cursor: Cursor | None = None) -> object:
    """Read a message's thread.

    Newest first, with 4,000 characters of each. `read_body` gives the rest, and a body that is null because Mail
    has not downloaded it.
    """
    store, within = await open_store(call), span(None, None, cursor, int)
    entry = await index.find(store, id)
    found = await call.query(
        store.index, lambda db: first_page(index.thread_of(db, store, entry, within), limit, _key, lambda each: each)
    )
    items = []
    for each in found["items"]:
        letter = await on_disk(store, each)
        items.append(_whole(each, letter, 0, _PIECE_IN_THREAD) if letter else each.shown() | {"body": None})
    return found | {"items": items}


async def _list(
    call: Call,
    mailbox: str,
    account: str | None,
    since: When | None,
    until: When | None,
    limit: int,
    cursor: str | None,
    *,
    unread: bool = False,
    words: Words | None = None,
) -> dict[str, Any]:
    within = span(since, until, cursor, int)
    store = await open_store(call, launch=account is not None)
    boxes = store.choose(mailbox, account)

    def read(db: sqlite3.Connection) -> dict[str, Any]:
        return first_page(index.entries(db, store, boxes, within, unread=unread, words=words), limit, _key, Entry.shown)

    return await call.query(store.index, read) | store.caveats(mailbox, account)


async def _search_bodies(store: Store, boxes: list[Box], within: Span, words: Words, limit: int) -> dict[str, Any]:
    """Words are matched after masking, so that a search tells nothing about a code."""
    end = time.monotonic() + _BODY_SECONDS
    stretch = await store.call.query(
        store.index, lambda db: list(islice(index.entries(db, store, boxes, within, words=None), _BODIES + 1))
    )
    items: list[object] = []
    missed, cursor, oldest = 0, None, None

    def hit(entry: Entry, letter: Letter | None) -> dict[str, Any] | None:
        subject, body = (letter.subject, letter.body) if letter else (entry.subject, entry.opening)
        matches = words.match(subject, entry.sender, entry.recipients, body)
        return entry.shown() | {"subject": subject, "snippet": words.excerpt(body, 200)} if matches else None

    for looked, entry in enumerate(stretch, 1):
        try:
            letter = await on_disk(store, entry)
        except Unreadable:
            letter = None
        missed, oldest = missed + (letter is None), clock.iso(entry.received)
        if item := await asyncio.to_thread(hit, entry, letter):
            items.append(item)
        if looked < len(stretch) and (looked == _BODIES or len(items) == limit or time.monotonic() > end):
            cursor = cursor_at(_key(entry))
            break
    gaps = {"partial": True, "bodies_not_read": missed} if missed else {}
    return listing(items, cursor) | {"searched_back_to": oldest} | gaps


def _key(entry: Entry) -> tuple[int, int]:
    return entry.received, entry.id


def _whole(entry: Entry, letter: Letter, start: int, length: int) -> dict[str, Any]:
    more = start + length < len(letter.body)
    flags = {"hidden_text_removed": letter.had_hidden_text, "code_masked": letter.had_code}
    return {
        **{name: value for name, value in entry.shown().items() if name != "snippet"},
        "subject": letter.subject,
        "to": letter.addresses["to"],
        "cc": letter.addresses["cc"],
        "body": letter.body[start : start + length],
        "partial": more,
        "next_cursor": str(start + length) if more else None,
        "attachments": [part.shown() for part in letter.parts],
        **{name: True for name, raised in flags.items() if raised},
    }
