"""The one path of every tool call and resource read: limits, validation, policy, approval, action, audit."""

import logging
import sqlite3
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import orjson

from gateway.agents import Agent, Caller, Tier
from gateway.calls.advice import advice_on
from gateway.calls.approvals import Approvals
from gateway.calls.batch import Batches
from gateway.calls.bursts import Bursts
from gateway.calls.jobs import Job, Jobs
from gateway.calls.limits import Allowance, Limits
from gateway.calls.outcome import Outcome
from gateway.calls.own_tool import OwnCall, gateway
from gateway.calls.policy import Policy
from gateway.calls.recorder import Recorder
from gateway.calls.runner import Runner
from gateway.credentials import is_id
from gateway.errors import CallError
from gateway.settings import Settings
from gateway.store import Store
from gateway.store.audit import Entry
from gateway.store.changes import Changes
from gateway.tools.action import Action, Tool
from gateway.tools.call import Call
from gateway.workers.mac import Mac

logger = logging.getLogger(__name__)

BATCH, UNDO = gateway.actions["batch"], gateway.actions["undo"]


class Calls:
    def __init__(self, tools: Mapping[str, Tool], store: Store, changes: Changes, mac: Mac, settings: Settings) -> None:
        self.tools = {gateway.name: gateway, **tools}
        self.policy = Policy(settings, [action for tool in tools.values() for action in tool.actions.values()])
        self.limits = Limits(store.audit, settings.rate_limit)
        self.jobs = Jobs(self.tools, self.policy, self._new_call)
        self.runner = Runner(self.jobs, store, self.policy, self.limits, settings)
        self._batches = Batches(self.jobs, self.runner, self.limits, store)
        self.approvals = Approvals(store, changes, self.runner, self._batches, self.limits, settings)
        self._store = store
        self._mac = mac
        self._settings = settings
        self._recorder = Recorder(store)
        self._under_way = 0
        self.bursts = Bursts(store.audit)

    async def call(self, caller: Caller, tool: str, given: Mapping[str, Any]) -> Outcome:
        """Never raises. The caller must not cancel it, or an effect could go unrecorded."""
        started, entry = time.perf_counter(), Entry(caller.agent.id, caller.token_id, tool)
        with suppress(orjson.JSONEncodeError):
            entry.arguments = orjson.dumps(given)
        self._under_way += 1
        try:
            try:
                outcome = await self._answer(caller, tool, given, entry)
            except CallError as error:
                entry.reason = error.message
                outcome = Outcome.error(error, may_read=Tier.READ in caller.agent.grant.tiers)
            except sqlite3.Error:
                raise
            except Exception as error:
                outcome, entry.reason = _breakdown(error, entry), "The gateway met a fault."
            entry.finish(outcome.result, started)
            await self._record(entry)
        except Exception as error:
            return _breakdown(error, entry)
        finally:
            self._under_way -= 1
        return outcome

    async def _answer(self, caller: Caller, tool: str, given: Mapping[str, Any], entry: Entry) -> Outcome:
        action = self.jobs.find(tool, given)
        if action:
            entry.action, entry.tier = action.name, action.tier
        self.runner.admit(caller)
        own = action is not None and action.tier is None and action is not UNDO
        self.limits.charge(caller.agent, Allowance.GATEWAY if own else Allowance.CALLS, entry)
        if entry.arguments is None:
            raise CallError("invalid_arguments", "The arguments hold a number that is too large.", "")
        job = self.jobs.make(caller, tool, given, entry)
        if own and action is not BATCH:
            entry.approval_id = named if is_id("req", named := job.arguments.get("approval_id", "")) else None
            return await self.runner.run(job)
        self.runner.keep_secrets_unseen(job)
        if job.action.plans or job.decision.verdict == "ask" or action is BATCH:
            return await self.runner.duplicates.once(job, self._pursue)
        return await self._pursue(job)

    async def _pursue(self, job: Job) -> Outcome:
        may_ask = job.decision.verdict == "ask" or job.action.protected_if or job.action.tier is None
        if may_ask and (earlier := self.approvals.join(job)):
            return earlier
        await self.plan(job)
        if self.runner.is_dry_run(job.caller):
            return Outcome.dry_run(job.preview(), job.decision.verdict == "ask", job.call.may_read)
        if job.decision.verdict == "ask":
            advice = await advice_on(job, self._store.audit)
            # Planning gave way to other calls, and one of them may have been this one's twin.
            return self.approvals.join(job) or self.approvals.ask(job, advice)
        return await self.runner.run_unasked(job)

    async def plan(self, job: Job) -> None:
        """Brings a job to its final decision, and changes nothing on the Mac."""
        if job.action is BATCH:
            await self._batches.plan(job, await BATCH.handler(job.call, **job.arguments))
        else:
            await self.runner.plan(job)

    def _new_call(self, agent: Agent, action: Action) -> Call:
        if action.tier is None:
            return OwnCall(agent, self._mac, self._settings, self._store, self.approvals, self.limits)
        return Call(agent, self._mac, self._settings)

    async def _record(self, entry: Entry) -> None:
        if not entry.charged:
            self.bursts.record(entry)
        elif entry.row is None or entry.result != "pending":
            await self._recorder.write(entry, alone=self._under_way == 1)


def _breakdown(error: Exception, entry: Entry) -> Outcome:
    """Fails closed: a result that could not be recorded is not given out."""
    if isinstance(error, sqlite3.Error):
        logger.error("A call could not be recorded: %s", error)
        cause = "The gateway cannot write its records just now."
    else:
        logger.error("A call of %r broke", entry.tool[:64], exc_info=error)
        cause = "The gateway met a fault, which the owner's log describes."
    if entry.approval_id and entry.result != "pending":
        return Outcome.error(CallError("unavailable", cause, f"Use `wait` to learn how {entry.approval_id} stands."))
    if entry.approval_id is None and any(each.row is not None for each in (entry, *entry.steps)):
        return Outcome.error(CallError("outcome_unknown", cause, "It may have taken effect. Check before you retry."))
    return Outcome.error(CallError("unavailable", f"{cause} Nothing was changed.", "Try again shortly."))
