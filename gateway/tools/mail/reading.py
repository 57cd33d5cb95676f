"""Listing, searching and reading mail, from Mail's own files."""

import sqlite3
from typing import Any

from gateway.agents import Tier
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.dates import DayOrMoment, When
from gateway.tools.lists import Cursor, Limit, bad_cursor, page
from gateway.tools.mail import index, tool
from gateway.tools.mail.boxes import Box, open_store
from gateway.tools.mail.index import Entry
from gateway.tools.mail.letters import Letter, letter_of, on_disk
from gateway.tools.timeline import RowId, first_page, span
from gateway.tools.words import Words

_PIECE, _PIECE_IN_THREAD = 20_000, 4000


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
    limit: Limit = 20,
    cursor: Cursor | None = None,
) -> object:
    """Find or list mail; mailbox may be "all".

    Newest first. Every word of `query` must be in the subject, the sender, the recipients or the opening lines,
    which Mail keeps mostly for recent mail. Whole bodies are not searched. Double quotes keep a phrase together.
    `since` is included, and so is the whole of a day given as `until`.
    """
    if query is None:
        return await _list(call, mailbox, account, since, until, limit, cursor)
    found = await _list(call, mailbox, account, since, until, limit, cursor, words=Words(query))
    return found | {"searched": f"Subjects, people and opening lines (not whole bodies) in {mailbox}."}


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
