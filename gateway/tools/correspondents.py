"""Whom the owner has written to, by Mail's and Messages' own records."""

from gateway.errors import CallError
from gateway.tools import messages
from gateway.tools.call import Call
from gateway.tools.mail import index
from gateway.tools.mail.boxes import open_store
from gateway.tools.messages.chats import texted


async def written_to(call: Call, handles: list[str]) -> tuple[set[str], list[CallError]]:
    """Those of the handles that were, and why any record could not be read."""
    known: set[str] = set()
    problems = []
    for look in (_mailed, _texted):
        try:
            known |= await look(call, [handle for handle in handles if handle not in known])
        except CallError as error:
            problems.append(error)
    return known, problems


async def _mailed(call: Call, handles: list[str]) -> set[str]:
    if not (addresses := [handle for handle in handles if "@" in handle]):
        return set()
    store = await open_store(call)
    sent = [box for box in store.boxes.values() if box.role == "sent"]
    return await call.query(store.index, lambda db: {each for each in addresses if index.has_recipient(db, sent, each)})


async def _texted(call: Call, handles: list[str]) -> set[str]:
    if not handles:
        return set()
    return await call.query(call.mac.home / messages.STORE, lambda db: {each for each in handles if texted(db, each)})
