"""Sending a text. Messages reports success whatever happens, so chat.db has the last word."""

import re
import sqlite3
from typing import Annotated

from pydantic import AfterValidator, Field

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.rules import Subject
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.contacts.directory import Directory, directory
from gateway.tools.contacts.handles import bare
from gateway.tools.messages import MESSAGES, STORE, tool
from gateway.tools.messages.bodies import text_of
from gateway.tools.messages.chats import Chat, labelled, resolve
from gateway.tools.plan import Plan
from gateway.tools.waiting import confirmed
from gateway.workers.applescript import Ref, Term, its

_WHOLE_HANDLE = re.compile(r"\+[0-9]{7,15}|[a-z0-9._%+'-]+@[a-z0-9-]+(\.[a-z0-9-]+)+")
_SENT_SINCE = """
    SELECT m.ROWID AS id, m.text, m.attributedBody, m.is_sent, m.error FROM message m
    CROSS JOIN chat_message_join j ON j.message_id = m.ROWID CROSS JOIN chat c ON c.ROWID = j.chat_id
    WHERE m.ROWID > ? AND +m.is_from_me AND (c.guid = ? OR lower(c.chat_identifier) = ?)"""


def _sendable(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise ValueError("It must not be blank, or hold the character U+0000")
    return text


@tool.action(Tier.PROTECTED)
async def send(call: Call, to: Name, text: Annotated[str, Field(max_length=20_000), AfterValidator(_sendable)]) -> Plan:
    """Text a person or group.

    `to` is as `contact` in `conversation`. It goes to the existing chat, and otherwise as an iMessage, for which a
    number needs its country code. Success means that Messages recorded it as sent, not that it was delivered.
    Sending to a chat by its id is unconfirmed on a Mac.
    """
    store, people = call.mac.home / STORE, await directory(call)
    chat, handle = await call.query(store, lambda db: _target(db, people, to, call.may_read))

    async def run() -> object:
        target = MESSAGES.every("chat").by_id(chat.id) if chat else await _newcomer(call, handle)
        before = await call.query(store, lambda db: db.execute("SELECT max(ROWID) FROM message").fetchone()[0])

        def settled(db: sqlite3.Connection) -> sqlite3.Row | None:
            rows = db.execute(_SENT_SINCE, [before or 0, chat and chat.id, handle or None])
            same = (row for row in rows if (text_of(row) or "").split() == text.split())
            return next((row for row in same if row["is_sent"] or row["error"]), None)

        await call.send(MESSAGES.do("send", text, to=target))
        row = await confirmed(lambda: call.query(store, settled), "Messages has not recorded the text as sent.")
        if row["error"]:
            message = f"Messages could not send the text (error {row['error']})."
            raise CallError("failed", message, "The recipient may not use iMessage. Ask the owner.")
        return {"sent": True, **({"id": row["id"], "to": facts["To"]} if call.may_read else {})}

    if chat and chat.is_group:
        members = ", ".join(labelled(member, people) for member in chat.members)
        facts = {"To": f"The group {chat.title}".strip(), "Members": members}
    else:
        facts = {"To": labelled(handle, people)}
    facts |= {"Service": chat.service if chat else "iMessage", "Text": text}
    warnings = [] if chat else ["There is no conversation with this recipient yet."]
    subjects = [Subject("recipient", each) for each in ([handle] if handle or not chat else chat.members or [chat.id])]
    return Plan(
        "Send a text.",
        facts,
        run,
        undo=None,
        pin={"to": chat.id if chat else handle},
        warnings=warnings,
        subjects=subjects,
    )


def _target(db: sqlite3.Connection, people: Directory, to: str, may_read: bool) -> tuple[Chat | None, str]:
    """The chat, if there is one, and the recipient's handle unless it is a group."""
    found, handles = resolve(db, people, to, may_read)
    if found and found[0].is_group:
        return found[0], ""
    choices = sorted({bare(chat.members[0]) for chat in found}) or handles
    if len(choices) > 1:
        message, hint = "That person has several numbers or addresses.", "Give one of them."
        raise CallError("ambiguous", message, hint, private=f"They are: {', '.join(choices)}.")
    if not found and not _WHOLE_HANDLE.fullmatch(choices[0]):
        hint = "Give an address, or a number with its country code, such as +12025550123."
        raise CallError("invalid_arguments", "There is no chat with that recipient, and the handle is not whole.", hint)
    return found[0] if found else None, choices[0]


async def _newcomer(call: Call, handle: str) -> Ref:
    usable = its.prop("service type").test("=", Term("iMessage")) & its.prop("enabled").test("=", True)
    if not (ids := await call.send(MESSAGES.every("account").whose(usable).get("id"))):
        raise CallError("failed", "Messages is not signed in to iMessage. Nothing was sent.", "Ask the owner.")
    return MESSAGES.every("account").by_id(ids[0]).every("participant").named(handle)
