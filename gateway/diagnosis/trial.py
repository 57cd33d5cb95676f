"""In the service: running the actions for `selftest`. Results are dropped, so that nothing personal is reported."""

import secrets
import sqlite3
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

from gateway import clock
from gateway.agents import SCOPES, Agent, Grant, Tier
from gateway.calls.path import Calls
from gateway.checks import NOBODY, Subject
from gateway.diagnosis.findings import Finding
from gateway.diagnosis.uses import ALTERNATIVES, load_uses
from gateway.errors import CallError
from gateway.tools.action import Action
from gateway.tools.call import Call
from gateway.tools.plan import Plan
from gateway.tools.registry import declared_actions, parse_tools
from gateway.workers.applescript import AppError

_LOOKING = (Tier.OBSERVE, Tier.READ)
_NEEDS_AN_ITEM = ("invalid_arguments", "not_found", "ambiguous")
_NOT_A_FAULT = (*_NEEDS_AN_ITEM, "unavailable", "permission_needed", "not_allowed", "blocked")
"""An app is absent, closed or empty, or the owner has not allowed it. That leaves the action unchecked."""


@dataclass(slots=True)
class _NotingCall(Call):
    stores: set[Path] = field(default_factory=set)

    async def query[T](self, store: Path, reader: Callable[[sqlite3.Connection], T], *, deadline: float = 30) -> T:
        self.stores.add(store)
        return await Call.query(self, store, reader, deadline=deadline)


class Trial:
    def __init__(self, subject: Subject, calls: Calls) -> None:
        self._subject = subject
        self._policy = calls.policy
        self._actions = {action.full_name: action for action in declared_actions() if action.supported}
        self._agent = Agent(NOBODY, "selftest", Grant(frozenset(SCOPES)), "active", clock.now())
        self._stores: set[Path] = set()
        self._listed: dict[str, list[dict[str, Any]]] = {}

    async def run(self, writes: bool, tools: list[str]) -> dict[str, list[Finding]]:
        chosen = parse_tools(tools) or None
        actions = [each for each in self._actions.values() if chosen is None or {each.tool, each.full_name} & chosen]
        self._subject.store.audit.owner("selftest", f"The owner ran the selftest{', with writes' * writes}.")
        readers = [each for each in actions if (each.lower.tier if each.lower else each.tier) in _LOOKING]
        # Lists come first, since their items are what the other actions are tried on.
        readers.sort(
            key=lambda each: (each.tool, bool(each.signature.required), "limit" not in each.signature.properties)
        )
        found = {"Reading": [await self._read(action) for action in readers]}
        name = f"mac-gateway selftest {secrets.token_hex(4)}"
        found["Writing"] = [
            await self._write(name, make, given, remove) if writes else Finding(make, "unchecked", "It needs --writes.")
            for make, given, remove in _scratch_items(name)
            if self._actions[make] in actions
        ]
        found["Databases"] = [
            await self._columns(pattern, tables, paths)
            for pattern, tables in load_uses()["stores"].items()
            if (paths := [path for path in self._stores if fnmatchcase(path.name, pattern)]) or chosen is None
        ]
        return found

    async def _read(self, action: Action) -> Finding:
        finding = Finding(action.full_name, "unchecked", "It needs an item, and no list gave one.")
        for given, borrowed in self._attempts(action):
            started = time.perf_counter()
            try:
                result = await self._call(action, given)
            except Exception as error:
                finding = _finding(action.full_name, error, quote=not borrowed)
                if isinstance(error, CallError) and error.code in _NEEDS_AN_ITEM:
                    continue
                break
            if isinstance(result, dict) and result.get("items") and isinstance(result["items"][0], dict):
                self._listed.setdefault(action.tool, []).append(result["items"][0])
            return Finding(action.full_name, "passed", f"{(time.perf_counter() - started) * 1000:.0f} ms")
        return finding

    def _attempts(self, action: Action) -> Iterator[tuple[dict[str, Any], bool]]:
        """Arguments, and whether they hold something of the owner's. No path is made up, since some open a file."""
        today = datetime.now().astimezone().date()
        plain = {"query": "selftest", "date": str(today), "start": str(today), "end": str(today + timedelta(1))}
        required, names = action.signature.required, action.signature.properties
        given = {name: plain[name] for name in required if name in plain}
        missing = [name for name in required if name not in plain]
        if not missing:
            yield given, False
        wanted = missing or ["id"]
        for item in self._listed.get(action.tool, []) if len(wanted) == 1 and wanted[0] in names else []:
            # An id is also accepted wherever a name is.
            if value := item.get(wanted[0]) or (wanted != ["path"] and item.get("id")):
                yield given | {wanted[0]: value}, True

    async def _write(self, name: str, make: str, given: dict[str, Any], remove: str) -> Finding:
        """Only the id or path that making gave back is ever removed."""
        if self._subject.settings.dry_run:
            return Finding(make, "unchecked", "`dry_run` is set.")
        left = f" Look for “{name}”, and remove it yourself."
        try:
            self._policy.at(self._actions[remove].tier, self._agent.grant, self._actions[remove]).enforce()
            made = await self._call(self._actions[make], given)
        except Exception as error:
            finding = _finding(make, error, quote=True)
            return replace(finding, detail=finding.detail + left) if finding.state == "failed" else finding
        try:
            await self._call(self._actions[remove], {key: made[key] for key in ("id", "path") if key in made})
        except Exception as error:
            return Finding(remove, "failed", _finding(remove, error, quote=True).detail + left)
        return Finding(make, "passed", f"Made, read back, and removed by {remove}.")

    async def _call(self, action: Action, given: dict[str, Any]) -> Any:
        arguments = action.signature.validate(given)
        decision = self._policy.decide(self._agent.grant, action, arguments)
        decision.enforce()
        call = _NotingCall(self._agent, self._subject.mac, self._subject.settings, self._stores)
        result = await action.handler(call, **arguments)
        if not isinstance(result, Plan):
            return result
        if result.protected and action.tier is Tier.WRITE:
            raise CallError("blocked", "The default place is shared, so other people would see the item.", "")
        return await result.run()

    async def _columns(self, pattern: str, tables: dict[str, list[str]], paths: list[Path]) -> Finding:
        if not paths:
            return Finding(pattern, "unchecked", "No action got as far as this store.")
        try:
            lacks = [
                await self._subject.mac.databases.read(NOBODY, path, partial(_lacking, tables), 30) for path in paths
            ]
        except CallError as error:
            return Finding(pattern, "unchecked" if error.code in _NOT_A_FAULT else "failed", f"{error.code}.")
        # The store of an account that was never used lacks tables, which is no fault if another store has them.
        if missing := set().union(*([each for each in lacks if each.isdisjoint(tables)] or lacks)):
            return Finding(pattern, "failed", f"It lacks {', '.join(sorted(missing))}.")
        return Finding(pattern, "passed", f"All {sum(map(len, tables.values()))} columns are there.")


def _scratch_items(name: str) -> list[tuple[str, dict[str, Any], str]]:
    return [
        ("apple_notes.create", {"title": name, "body": "Scratch: é “🙂”"}, "apple_notes.delete"),
        ("apple_reminders.add", {"text": name}, "apple_reminders.delete"),
        ("apple_calendar.create_event", {"title": name, "hour": 3}, "apple_calendar.delete_event"),
        ("apple_contacts.create", {"first_name": "Scratch", "last_name": name}, "apple_contacts.delete"),
        ("apple_finder.create_folder", {"name": name}, "apple_finder.delete"),
    ]


def _lacking(tables: dict[str, list[str]], connection: sqlite3.Connection) -> set[str]:
    missing = set()
    for table, columns in tables.items():
        for column in columns:
            try:
                connection.execute(f"SELECT `{column}` FROM `{table}` LIMIT 0")
            except sqlite3.OperationalError as error:
                if not str(error).startswith("no such"):
                    raise
                missing.add(table if str(error).startswith("no such table") else f"{table}.{column}")
    return missing.difference(*(choices for choices in ALTERNATIVES if not choices <= missing))


def _finding(name: str, error: Exception, quote: bool) -> Finding:
    """An error's message holds nothing private, but it may repeat the arguments."""
    if not isinstance(error, CallError):
        place = traceback.extract_tb(error.__traceback__)[-1]
        return Finding(name, "failed", f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}")
    detail = f"{error.code}: {error.message}" if quote else f"{error.code}, for an item of yours."
    if isinstance(error, AppError) and error.code == "not_found":
        # The app's own "no such object" is how a wrong specifier shows.
        return Finding(name, "failed", f"{detail} ({error.number})")
    return Finding(name, "unchecked" if error.code in _NOT_A_FAULT else "failed", detail)
