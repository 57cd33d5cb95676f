"""Faults planted in the product, to show that each check can fail: `python -m tests.faults --plants`."""

import asyncio
import logging
import os
import pkgutil
import sqlite3
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from unittest import mock

PLANTS = {}


@dataclass
class Plant:
    name: str
    scenario: str
    target: str
    replace: Callable
    claims: tuple[str, ...]

    def apply(self):
        """Returns the patch, which has been started."""
        original = pkgutil.resolve_name(f"gateway.{self.target}")
        patch = mock.patch(f"gateway.{self.target}", self.replace(original))
        patch.start()
        return patch


def plant(scenario, target, *claims):
    """The function stands in for `target`, and gets the original before the arguments."""

    def register(function):
        def replace(original):
            return lambda *arguments, **named: function(original, *arguments, **named)

        PLANTS[function.__name__] = Plant(function.__name__, scenario, target, replace, claims)

    return register


def setting(scenario, target, value, *claims):
    PLANTS[target] = Plant(target, scenario, target, lambda _: value, claims)


_kept = []


@plant("kills", "calls.approvals.Approvals.cancel", "nothing runs unapproved")
def approves_what_is_cancelled(original, self, agent, approval_id):
    self._store.approvals.decide(approval_id, True, "by itself")


@plant("kills", "calls.runner.Runner.run", "nothing runs twice")
async def runs_twice(original, self, job):
    await original(self, job)
    return await original(self, job)


@plant("kills", "calls.runner.Runner.run", "what is reported done was done")
async def only_pretends(original, self, job):
    if job.action.tool == "hs_eval":
        job.plan = mock.Mock(run=mock.AsyncMock(return_value={}))
    return await original(self, job)


@plant("kills", "store.audit.AuditLog.write", "what ran is recorded")
def keeps_no_record(original, self, entry):
    return None if entry.tool == "apple_reminders" else original(self, entry)


@plant(
    "kills",
    "store.approvals.Approvals.close_interrupted",
    "no decision is lost",
    "no revocation is lost",
    "the database is sound",
)
def forgets_at_start(original, self):
    self._db.execute("UPDATE approvals SET status = 'expired' WHERE status = 'done'")
    self._db.execute("UPDATE agents SET status = 'active'")
    self._db.execute("PRAGMA foreign_keys = OFF")
    self._db.execute(
        "INSERT INTO rules (id, agent_id, action, subjects, expires_at, created_at)"
        " VALUES (hex(randomblob(8)), -1, '', '[]', 9e9, 0)"
    )


@plant("drains", "server.Server.handle_exit", "SIGTERM ends it cleanly", "SIGTERM cuts no change short")
def stops_at_once(original, self, *_):
    async def leave():
        while not self.gateway.store.db.execute("SELECT 1 FROM audit WHERE result = 'running'").fetchone():  # noqa: ASYNC110
            await asyncio.sleep(0)
        os._exit(1)

    _kept.append(asyncio.ensure_future(leave()))


@plant("drains", "server.sole_server", "a second gateway refuses to start")
def takes_no_lock(original, home):
    return nullcontext()


@plant("calls", "calls.path.Calls.call", "memory is flat", "descriptors are flat", "nothing is logged")
def leaks(original, *arguments):
    _kept.append(b"a" * 50_000)
    if len(_kept) % 100 == 0:
        logging.error("Descriptor %d", os.dup(2))
    return original(*arguments)


@plant("calls", "workers.hammerspoon.link.Link.exchange", "each answer goes to its own caller")
async def crosses_answers(original, *arguments):
    _kept.append(await original(*arguments))
    return _kept[-2] if len(_kept) > 50 else _kept[-1]


setting("calls", "protocol.connections.Connection.is_stalled", lambda *_: False, "rude clients are cut off")
setting("flood", "protocol.crowd.Crowd.make_room", lambda _: None, "agents and the owner are served")
setting("flood", "calls.bursts.WRITTEN_AT_ONCE", 10**9, "disk use is bounded")
setting("flood", "calls.limits._Window.add", lambda *_: None, "the limit holds")


@plant("flood", "protocol.connections.Connection._refuse", "strangers log nothing")
def logs_nonsense(original, *arguments):
    logging.warning("Nonsense")
    original(*arguments)


@plant("disk", "store.audit.AuditLog.write", "changes are refused")
def goes_on_unrecorded(original, self, entry):
    with suppress(sqlite3.Error):
        original(self, entry)


@plant("disk", "store.database.Database.execute", "refusals do not wait")
def always_waits(original, self, *arguments):
    return self._connection.execute(*arguments)


@plant("disk", "calls.path._breakdown", "service resumes")
def stays_broken(original, error, entry):
    from gateway.store.audit import AuditLog

    AuditLog.write = mock.Mock(side_effect=error)
    return original(error, entry)


setting(
    "limits",
    "protocol.http.MAX_BODY",
    2**30,
    "the limit is as documented: Body on `/mcp`",
    "an endless request is refused early",
)
setting("limits", "protocol.lines.MAX_SESSIONS", 63, "the limit is as documented: Sessions")


@plant("endpoints", "console.site.Site.owner", "nothing leaks")
def lets_strangers_in(original, self, request):
    return self.session(request) or self.store.sign_in.begin(self.settings.url)


@plant("endpoints", "oauth.parameters.Parameters.posted", "nothing breaks", "no fault is logged", "nothing hangs")
async def trips(original, request, *arguments):
    if request.headers["host"] != "localhost":  # The scenario's own set-up names the port.
        return await original(request, *arguments)
    _kept.append(request)
    return await asyncio.Event().wait() if len(_kept) == 1 else 1 / 0


@plant("parsers", "tools.dates.parse", "dates breaks on nothing")
def reads_past_the_end(original, typed):
    return original(typed[0] + typed[1:])


setting(
    "parsers",
    "tools.paths.PathGuard._walk",
    lambda _, path: mock.Mock(path=path, stat=mock.Mock(st_flags=-1)),
    "paths breaks on nothing",
)
