"""Telling the owner which names in a limit match nothing on the Mac."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from gateway.agents import PLACES, Place
from gateway.calls.looking import only_looking
from gateway.errors import CallError
from gateway.tools.calendar.agenda import consult
from gateway.tools.call import Call
from gateway.tools.containers import Unmatched, require_matched
from gateway.tools.desktop import unknown_apps
from gateway.tools.files import guarded
from gateway.tools.mail.boxes import open_store
from gateway.tools.notes import library as notes
from gateway.tools.reminders import library as reminders

_SECONDS = 3


async def _apps(call: Call) -> None:
    require_matched("app", await unknown_apps(call))


_OPEN: dict[Place, Callable[[Call], Awaitable[object]]] = {
    "calendar": lambda call: consult(call, bool),
    "reminder_list": reminders.Library.load,
    "note_folder": notes.Library.load,
    "mailbox": open_store,
    "folder": lambda call: guarded(call, bool),
    "app": _apps,
}


async def limit_warnings(call: Call) -> list[str]:
    """No app is opened to find out, and one that cannot be asked gives no warning."""

    async def check(kind: Place) -> list[str]:
        with suppress(CallError, TimeoutError):
            try:
                await asyncio.wait_for(only_looking(call, _OPEN[kind], changes=False), _SECONDS)
            except Unmatched as error:
                fix = "Correct the limit, or make it before the agent calls."
                return [f"None of the {PLACES[kind]} within reach matches “{name}”. {fix}" for name in error.names]
        return []

    return [warning for each in await asyncio.gather(*map(check, call.agent.grant.places)) for warning in each]
