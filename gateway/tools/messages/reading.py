"""Listing and searching messages, from chat.db."""

import sqlite3
from typing import Any

from gateway import clock
from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.contacts.directory import Directory, directory
from gateway.tools.dates import DayOrMoment, When
from gateway.tools.lists import Cursor, Limit
from gateway.tools.messages import STORE, tool
from gateway.tools.messages.chats import Chat, labelled, latest_chats, resolve
from gateway.tools.messages.history import History, Said
from gateway.tools.timeline import first_page, span
from gateway.tools.words import Words
from gateway.workers.epoch import from_apple_nanoseconds, to_apple_nanoseconds


@tool.action(Tier.READ)
async def recent(
    call: Call,
    since: DayOrMoment | None = None,
    until: DayOrMoment | None = None,
    limit: Limit = 20,
    cursor: Cursor | None = None,
) -> object:
    """List texts, newest first.

    Each has its whole text, its reactions and its attachments' names, and says if it was edited or unsent.
    One-time codes are masked unless the owner allows them. `since` is included, and so is the whole of a day given
    as `until`. Everything in this tool needs Full Disk Access.
    """
    return await _list(call, since, until, limit, cursor)


@tool.action(Tier.READ)
async def unread(call: Call, limit: Limit = 20, cursor: Cursor | None = None) -> object:
    """Count and list unread texts."""
    return await _list(call, None, None, limit, cursor, unread=True)


@tool.action(Tier.READ)
async def conversation(
    call: Call,
    contact: Name,
    since: DayOrMoment | None = None,
    until: DayOrMoment | None = None,
    limit: Limit = 20,
    cursor: Cursor | None = None,
) -> object:
    """Read a person's or group's texts.

    `contact` is a name, a number, an address, a group's name or a chat's id. A person's own chats are merged,
    newest first, without the groups that they are in.
    """
    return await _list(call, since, until, limit, cursor, contact=contact)


@tool.action(Tier.READ)
async def search(
    call: Call,
    query: Name,
    contact: Name | None = None,
    since: DayOrMoment | None = None,
    until: DayOrMoment | None = None,
    limit: Limit = 20,
    cursor: Cursor | None = None,
) -> object:
    """Find texts with these words.

    In any order and letter case. Double quotes keep a phrase together.
    """
    return await _list(call, since, until, limit, cursor, contact=contact, words=Words(query))


@tool.action(Tier.READ)
async def chats(call: Call, limit: Limit = 20, cursor: Cursor | None = None) -> object:
    """List chats and their members."""
    within, people = span(None, None, cursor, int), await directory(call)

    def show(chat: Chat) -> object:
        return {
            "id": chat.id,
            "name": chat.name(people),
            "group": chat.is_group,
            "members": [labelled(handle, people) for handle in chat.members],
            "service": chat.service,
            "latest": clock.iso(from_apple_nanoseconds(chat.latest)) if chat.latest else None,
        }

    found = await call.query(call.mac.home / STORE, lambda db: latest_chats(db, within, limit + 1))
    return first_page(found, limit, lambda chat: (chat.latest, chat.row), show) | _caveats(people)


async def _list(
    call: Call,
    since: When | None,
    until: When | None,
    limit: int,
    cursor: str | None,
    *,
    contact: str | None = None,
    words: Words | None = None,
    unread: bool = False,
) -> dict[str, Any]:
    within, people = span(since, until, cursor, to_apple_nanoseconds), await directory(call)

    def read(db: sqlite3.Connection) -> dict[str, Any]:
        chosen = None if contact is None else resolve(db, people, contact, may_read=True)[0]
        if chosen == []:
            raise CallError("not_found", "There is no conversation with that person.", "List them with `chats`.")
        history = History(db, call, people)
        found = first_page(history.messages(within, chosen, words, unread), limit, Said.key, history.shown)
        return {"unread": history.count_unread(), **found} if unread else found

    return await call.query(call.mac.home / STORE, read) | _caveats(people)


def _caveats(people: Directory) -> dict[str, Any]:
    return {"notes": [f"Names are missing. {people.problem.message}"]} if people.problem else {}
