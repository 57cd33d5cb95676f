"""The actions that read reminders."""

import asyncio
import math
from collections.abc import Callable

from gateway import clock
from gateway.agents import Tier
from gateway.tools import dates
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.dates import DayOrMoment
from gateway.tools.lists import Cursor, Limit, page
from gateway.tools.reminders import tool
from gateway.tools.reminders.library import Library, List, Reminder
from gateway.tools.words import Words


@tool.action(Tier.READ)
async def list_lists(call: Call, limit: Limit = 100, cursor: Cursor | None = None) -> object:
    """List the lists.

    `list_name` in other actions takes a list's id, its name, or `account/name`.
    """

    def show(each: List) -> dict[str, object]:
        return {"id": each.id, "name": each.name, "account": each.account, "shared": each.shared}

    return page((await Library.load(call)).lists, limit, cursor, show)


@tool.action(Tier.READ)
async def list_(
    call: Call,
    list_name: Name | None = None,
    query: Name | None = None,
    due_from: DayOrMoment | None = None,
    due_by: DayOrMoment | None = None,
    completed: bool = False,
    limit: Limit = 20,
    cursor: Cursor | None = None,
) -> object:
    """Open reminders, soonest due first.

    Without `list_name` it covers every list. Every word of `query` must be in the text or the notes. `due_by`
    includes its day. With `completed` it gives the completed ones instead, latest first.
    """
    words = Words(query) if query else None
    first = due_from.start.timestamp() if due_from else -math.inf
    last = due_by.end.timestamp() + due_by.has_time if due_by else math.inf

    def wanted(each: Reminder) -> bool:
        if due_from or due_by:
            same_day = due_from and each.due_day == due_from.day
            if each.due_from is None or each.due_from >= last or (each.due_from < first and not same_day):
                return False
        return words is None or words.match(each.text, each.notes)

    return await _page(call, list_name, completed, wanted, limit, cursor)


@tool.action(Tier.READ)
async def overdue(call: Call, list_name: Name | None = None, limit: Limit = 50, cursor: Cursor | None = None) -> object:
    """Open reminders past their date.

    One that has no time is overdue from the next day.
    """
    now, today = clock.now(), dates.today()

    def late(each: Reminder) -> bool:
        return each.due_day != today and each.due_from is not None and each.due_from < now

    return await _page(call, list_name, False, late, limit, cursor)


async def _page(
    call: Call, list_name: str | None, done: bool, wanted: Callable[[Reminder], bool], limit: int, cursor: str | None
) -> object:
    def order(each: Reminder) -> float:
        return -(each.row["done"] or 0) if done else each.due_from or math.inf

    found = await (await Library.load(call, list_name)).reminders("coalesce(r.ZCOMPLETED, 0) = ?", done)
    return page(await asyncio.to_thread(sorted, filter(wanted, found), key=order), limit, cursor, Reminder.shown)
