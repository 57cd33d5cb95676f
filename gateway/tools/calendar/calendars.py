"""The calendars: as the store lists them, and as Apple events reach them."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path

from gateway.errors import CallError
from gateway.tools.call import Call
from gateway.tools.containers import Container
from gateway.tools.lists import fold
from gateway.workers.applescript import Ref, application

STORE = Path("Library/Group Containers/group.com.apple.calendar/Calendar.sqlitedb")
CALENDAR = application("Calendar", "com.apple.iCal")

_READ_ONLY, _INTERNAL = 1, 2
_ONLY_TASKS = 8
_CALENDARS = f"""
SELECT c.ROWID, c.UUID, coalesce(c.title, ''), coalesce(s.name, ''),
    c.sharing_status OR c.is_published OR s.delegated_account_owner_store_id != ''
        OR EXISTS (SELECT 1 FROM Sharee WHERE owner_id = c.ROWID),
    c.flags & {_READ_ONLY} OR c.subcal_url != '', c.flags & {_INTERNAL}
FROM Calendar c JOIN Store s ON s.ROWID = c.store_id
WHERE s.disabled IS NOT 1 AND c.supported_entity_types IS NOT {_ONLY_TASKS} ORDER BY c.ROWID
"""


@dataclass(frozen=True, slots=True)
class Calendar(Container):
    read_only: bool
    internal: bool
    key: int


def read_calendars(db: sqlite3.Connection) -> list[Calendar]:
    rows = db.execute(_CALENDARS)
    return [
        Calendar(id, name, account, bool(shared), bool(read_only), bool(internal), key)
        for key, id, name, account, shared, read_only, internal in rows
    ]


def usual(calendars: list[Calendar]) -> Calendar:
    """Scripts cannot ask for the owner's default calendar, so this takes only one that leaves no doubt."""
    writable = [each for each in calendars if not each.read_only and not each.internal]
    likely = [each for each in writable if each.name == "Calendar"] or writable
    if len(likely) != 1:
        choices = "; ".join(each.path for each in writable)
        raise CallError(
            "ambiguous", "No calendar is the obvious one.", "Give cal_name.", private=f"There are: {choices}."
        )
    return likely[0]


async def writable_ref(call: Call, calendar: Calendar, witness: str | None) -> Ref:
    """Calendar answers for no calendar's id. Of several with one name, ours is the one with the event `witness`."""
    every = CALENDAR.every("calendar")
    rows = await call.send(every.read("writable", key="name"))
    found = [(every.at(at), row) for at, row in enumerate(rows, 1) if fold(row["name"] or "") == fold(calendar.name)]
    # The only one of its name that scripts are offered may be a namesake outside the limit.
    if len(found) == 1 and not (witness and call.limited("calendar")):
        found = [(every.named(calendar.name), found[0][1])]
    elif found and not witness:
        message = "The calendar is empty and has the same name as another, so scripts cannot tell them apart."
        raise CallError("ambiguous", message, "The owner can rename it, or add an event to it.")
    elif witness:
        found = [(ref, row) for ref, row in found if await call.send(ref.every("event").by_id(witness).exists())]
    if len(found) != 1:
        raise CallError(
            "conflict", "Calendar does not offer that calendar to scripts.", "It may be syncing. Try again."
        )
    if not found[0][1]["writable"]:
        raise CallError("not_allowed", "That calendar is read-only.", "Use another calendar.")
    return found[0][0]
