"""Fetching mail, marking it read and moving it to the trash."""

from functools import partial

from gateway import clock
from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.mail import MAIL, index, tool
from gateway.tools.mail.boxes import open_store
from gateway.tools.plan import Plan
from gateway.tools.timeline import RowId
from gateway.tools.waiting import confirmed
from gateway.workers.applescript import its


@tool.action(Tier.CONTROL)
async def check(call: Call) -> object:
    """Start fetching new mail.

    Mail does not say when it has finished.
    """
    await call.send(MAIL.do("check for new mail"))
    return {"started": True}


@tool.action(Tier.PROTECTED)
async def mark_all_read(call: Call, account: Name | None = None, up_to_id: RowId | None = None) -> Plan:
    """Mark the inbox read.

    Mail that arrives after the request stays unread, as does any with an id above `up_to_id`.
    """
    store = await open_store(call, launch=True)
    inboxes = store.choose("inbox", account)
    count, highest = await call.query(store.index, lambda db: index.count_unread(db, inboxes, up_to_id))

    async def none_left() -> bool:
        return not (await call.query(store.index, lambda db: index.count_unread(db, inboxes, highest)))[0]

    async def run() -> object:
        if highest is not None:
            unread = its.prop("read status").test("=", False) & its.prop("id").test("<=", highest)
            for box in inboxes:
                if (await call.query(store.index, partial(index.count_unread, boxes=[box], up_to=highest)))[0]:
                    await call.send(box.messages.whose(unread).set("read status", True), deadline=120)
            await confirmed(none_left, "Mail still shows some of the messages as unread.")
        return {"marked": count} | store.caveats("inbox", account) if call.may_read else {"marked": True}

    facts = {"Inboxes": ", ".join(box.account for box in inboxes), "Unread messages": str(count)}
    return Plan(
        "Mark the unread mail in the inbox as read.",
        facts,
        run,
        undo=None,
        pin={"up_to_id": highest},
        subjects=[box.subject for box in inboxes],
    )


@tool.action(Tier.PROTECTED)
async def move_to_trash(call: Call, id: RowId | None = None, subject: Name | None = None) -> Plan:
    """Move one message to the trash.

    `subject` must match one message in the inbox. It is refused where Mail would erase the message instead.
    """
    store = await open_store(call, launch=True)
    entry = await index.find(store, id, subject, "inbox")
    in_trash = MAIL.prop("trash mailbox").every("message").by_id(entry.id).exists()
    keeps = entry.box.local or await call.send(entry.box.owner.get("move deleted messages to trash"))
    if not keeps or entry.box.role == "trash" or await call.send(in_trash):
        why = "It is in the trash already, or its account is set to keep no trash."
        raise CallError("not_allowed", "Mail would erase that message for good.", "Leave it to the owner.", private=why)

    async def gone() -> bool:
        now = await index.by_id(store, entry.id)
        return now is None or now.home != entry.home

    async def run() -> object:
        await call.send(entry.box.messages.by_id(entry.id).delete())
        await confirmed(gone, "Mail still shows the message outside the trash.")
        return {"trashed": entry.id}

    facts = {
        "From": entry.sender,
        "Subject": entry.subject,
        "Received": clock.iso(entry.received),
        "Mailbox": f"{entry.box.path} ({entry.box.account})",
    }
    undo = "Move it back from Mail's Trash."
    return Plan(
        "Move an email to the trash.",
        facts,
        run,
        undo=undo,
        pin={"id": entry.id, "subject": None},
        subjects=[entry.box.subject],
    )
