"""What the actions on files and documents share."""

import os
from collections.abc import Callable
from typing import Any

from gateway.credentials import redact
from gateway.tools.call import Call
from gateway.tools.containers import require_matched
from gateway.tools.lists import bad_cursor
from gateway.tools.paths import Destination, Item, PathGuard
from gateway.tools.paths.items import changed

PAGE = 50_000
IF_SHARED = "the destination is in iCloud Drive, in a public folder or on another volume"
_SHARED = "Other people may share the destination, and would see this."


def guard_for(call: Call) -> PathGuard:
    """It touches the disk, so make it inside `call.files`."""
    guard = PathGuard(call.mac.home, call.settings, call.agent.grant.places.get("folder"))
    require_matched("folder", guard.unmatched())
    return guard


async def guarded[T](call: Call, work: Callable[[PathGuard], T], deadline: float = 20) -> T:
    """Looks at files in a thread, with a fresh path guard."""
    return await call.look(lambda: work(guard_for(call)), deadline=deadline)


async def recheck(call: Call, item: Item) -> None:
    """For the moment before a path is handed to an app, which would follow a link swapped in since the check."""
    now = await guarded(call, lambda guard: guard.existing(item.path))
    if now.path != item.path or not os.path.samestat(now.stat, item.stat):
        raise changed()


async def recheck_free(call: Call, place: Destination) -> None:
    if (await guarded(call, lambda guard: guard.new(place.path))).path != place.path:
        raise changed()


def sharing(guard: PathGuard, place: Item | Destination) -> list[str]:
    """The warning, if any, that makes writing there `protected`."""
    return [_SHARED] if guard.may_be_shared(place) else []


def told(call: Call, **private: object) -> dict[str, object]:
    """Parts of a result for agents with `read` alone. Even a resolved path tells where a link leads."""
    return private if call.may_read else {}


def withheld(call: Call, count: int) -> dict[str, int]:
    """To an agent that is limited to some folders, what lies outside them does not exist."""
    return {} if call.limited("folder") else {"withheld": count}


def text_page(text: str, cursor: str | None) -> dict[str, Any]:
    if cursor and not (cursor.isascii() and cursor.isdigit()):
        raise bad_cursor()
    # Before cutting, or a cursor could split one of the gateway's secrets into parts that nothing recognises.
    text = redact(text.encode()).decode()
    start = int(cursor or 0)
    more = start + PAGE < len(text)
    following = str(start + PAGE) if more else None
    return {"text": text[start : start + PAGE], "characters": len(text), "partial": more, "next_cursor": following}
