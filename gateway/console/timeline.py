"""Audit rows as plain sentences."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

import orjson

from gateway.console.site import Site
from gateway.console.wording import app_name, local
from gateway.store.activity import REFUSED, REQUESTS
from gateway.tools.action import PASSIVE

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
_OWN_CHANGES = {"batch": ("a plan", "{who} carried out a plan"), "undo": ("an undo", "{who} undid one of its changes")}
_REPEATS = {
    "It is a duplicate of the call before it, so it did not run again.": "{who} sent {what} twice, and it ran once.",
    "It is the same as an earlier request, so it did not run again.": "{who} repeated its request for {what}.",
}
_BY_RULE = re.compile(r"The owner's ([a-z ]+) rule_\w+ allows it\.")
_RULE_ADDED = re.compile(
    r"The owner's ([a-z ]+) rule_\w+ allows (\w+)(?:\.(\w+))?(.*?)(?: until (\d{4}-\d\d-\d\dT\S+)\.)?", re.DOTALL
)
_RULE_ENDED = re.compile(r"The owner ended the ([a-z ]+) rule_\w+\.")
_UNDONE = re.compile(r"The owner (undid|could not undo) (\w+)(?:\.(\w+))? \(")


@dataclass(frozen=True, slots=True)
class Event:
    row: sqlite3.Row
    tone: str
    icon: str
    sentence: str
    arguments: dict[str, str]
    undoable: bool = False
    note: str = ""
    """For a row of the owner's, what the sentence leaves out."""

    @property
    def day(self) -> date:
        return local(self.row["ts"]).date()


def events(site: Site, rows: Sequence[sqlite3.Row]) -> list[Event]:
    # By agent, the time of its earliest row that may have changed something. The rows come newest first.
    since = {row["agent_id"]: row["ts"] for row in rows if row["tier"] not in PASSIVE and row["result"] not in REQUESTS}
    kept = {change.audit_id for agent, ts in since.items() for change in site.store.undo.kept(agent, ts)}
    # The tool's name would not tell whose row it is, since an agent can call any name.
    return [_owners(site, row) if row["token_id"] is None else _agents(site, row, row["id"] in kept) for row in rows]


def named(site: Site, tool: str, name: str | None) -> str:
    """An action in words. The name of an unknown tool is the agent's own text, and must not read as part of ours."""
    action = site.calls.tools[tool].actions.get(name) if tool in site.calls.tools else None
    if action is None:
        return "an unknown action"
    if tool == "gateway" and name in _OWN_CHANGES:
        return _OWN_CHANGES[name][0]
    where = f" in {app_name(tool)}" if tool.startswith("apple_") else ""
    return f"“{action.summary.rstrip('.')}”{where}"


def spelt(arguments: Mapping[str, object], action: str | None) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else orjson.dumps(value).decode()
        for name, value in arguments.items()
        if (name, value) != ("action", action)
    }


def _agents(site: Site, row: sqlite3.Row, undoable: bool) -> Event:
    follows_request, ok = row["approval_id"] and not row["charged"], row["result"] == "ok"
    tone, icon, form = (_ENDINGS if follows_request else _ANSWERS).get(row["result"], _FAILED)
    own = row["action"] if row["tool"] == "gateway" else None
    if own in _OWN_TOOL and row["result"] in ("ok", "pending"):
        tone, icon, form = "plain", "clock", _OWN_TOOL[own]
    elif row["reason"] in _REPEATS:
        tone, icon, form = "plain", "check", _REPEATS[row["reason"]]
    elif ok and own in _OWN_CHANGES:
        form = _OWN_CHANGES[own][1] + (", as you approved." if follows_request else ".")
    elif ok and (rule := _BY_RULE.fullmatch(row["reason"])):
        form = f"{{who}} used {{what}} without asking, under your {rule[1]}."
    sentence = form.format(who=row["name"], what=named(site, row["tool"], row["action"]))
    return Event(row, tone, icon, sentence, spelt(orjson.loads(row["arguments"] or "{}"), row["action"]), undoable)


def _owners(site: Site, row: sqlite3.Row) -> Event:
    """The owner's or the gateway's own doing."""
    tone, icon = ("plain", "person") if row["result"] in ("ok", "running") else ("warn", "alert")
    who, reason, note = row["name"], row["reason"], ""
    if found := _RULE_ADDED.fullmatch(reason):
        noun, tool, action, subjects, until = found.groups()
        sentence = f"You gave {who} a {noun} for {named(site, tool, action)}{subjects}."
        note = f"Until {datetime.fromisoformat(until).astimezone():%H:%M on %-d %B %Y}" if until else ""
    elif found := _RULE_ENDED.fullmatch(reason):
        sentence = f"You ended a {found[1]} of {who}’s."
    elif found := _UNDONE.match(reason):
        verb = {"running": "are undoing", "outcome_unknown": "may have undone"}.get(row["result"], found[1])
        sentence, note = f"You {verb} {who}’s use of {named(site, found[2], found[3])}.", reason.partition("). ")[2]
    else:
        sentence = re.sub("^The owner ", "You ", reason)
    return Event(row, tone, icon, sentence, {}, note=note)
