"""Audit rows as plain sentences."""

import re
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import orjson

from gateway.console.site import Site
from gateway.console.wording import app_name, local
from gateway.store.activity import REFUSED

_FAILED = ("warn", "alert", "{who} tried {what}, which failed.")
_CALLS = {
    **dict.fromkeys(REFUSED, ("bad", "cross", "{who} was refused {what}.")),
    "ok": ("good", "check", "{who} used {what}."),
    "running": ("accent", "clock", "{who} is using {what}."),
    "planned": ("plain", "clock", "{who} put {what} in a plan."),
    "dry_run": ("plain", "check", "{who} made a dry run of {what}."),
    "pending": ("accent", "bell", "{who} asked you for {what}."),
    "outcome_unknown": ("warn", "question", "{who} used {what}, and how it ended is not known."),
}
"""By result: a tone, an icon and the sentence."""
_ENDINGS = _CALLS | {
    "approved": ("accent", "person", "You approved {what} for {who}."),
    "denied": ("bad", "person", "You denied {who} {what}."),
    "expired": ("plain", "clock", "{who}’s request for {what} ran out of time."),
    "cancelled": ("plain", "cross", "{who}’s request for {what} was cancelled."),
    "ok": ("good", "check", "{who} used {what}, as you approved."),
}
"""For the rows that follow a request, which draw on no allowance."""
_ANSWERS = _CALLS | dict.fromkeys(
    ("denied", "expired"), ("plain", "cross", "{who} learnt that its request will not run.")
)
_OWN_TOOL = {
    "status": "{who} looked up its own access.",
    "wait": "{who} checked on its request.",
    "cancel": "{who} withdrew a request.",
}


@dataclass(frozen=True, slots=True)
class Event:
    row: sqlite3.Row
    tone: str
    icon: str
    sentence: str
    arguments: dict[str, str]

    @property
    def day(self) -> date:
        return local(self.row["ts"]).date()


def events(site: Site, rows: Iterable[sqlite3.Row]) -> list[Event]:
    return [_event(site, row) for row in rows]


def _event(site: Site, row: sqlite3.Row) -> Event:
    if row["token_id"] is None:
        # The owner's or the gateway's own doing. The tool's name would not tell, since an agent can call any name.
        tone, icon = ("plain", "person") if row["result"] == "ok" else ("warn", "alert")
        return Event(row, tone, icon, re.sub("^The owner ", "You ", row["reason"]), {})
    follows_request = row["approval_id"] and not row["charged"]
    tone, icon, form = (_ENDINGS if follows_request else _ANSWERS).get(row["result"], _FAILED)
    if row["tool"] == "gateway" and row["action"] in _OWN_TOOL and row["result"] in ("ok", "pending"):
        tone, icon, form = "plain", "clock", _OWN_TOOL[row["action"]]
    sentence = form.format(who=row["name"], what=_what(site, row))
    arguments = {
        name: value if isinstance(value, str) else orjson.dumps(value).decode()
        for name, value in orjson.loads(row["arguments"] or "{}").items()
        if (name, value) != ("action", row["action"])
    }
    return Event(row, tone, icon, sentence, arguments)


def _what(site: Site, row: sqlite3.Row) -> str:
    """The name of an unknown tool is the agent's own text, and must not read as part of our sentence."""
    tool = site.calls.tools.get(row["tool"])
    action = tool.actions.get(row["action"]) if tool else None
    if action is None:
        return "an unknown action"
    where = f" in {app_name(action.tool)}" if action.tool.startswith("apple_") else ""
    return f"“{action.summary.rstrip('.')}”{where}"
