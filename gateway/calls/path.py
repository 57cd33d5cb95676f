"""The one path of every tool call and resource read: limits, validation, policy, approval, action, audit."""

import logging
import sqlite3
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import orjson

from gateway import clock
from gateway.agents import Caller, Tier
from gateway.calls.approvals import Approvals
from gateway.calls.limits import WINDOW, Allowance, Limits
from gateway.calls.outcome import Outcome
from gateway.calls.own_tool import OwnCall, gateway
from gateway.calls.policy import Policy
from gateway.calls.runner import Job, Runner
from gateway.errors import CallError, suggest
from gateway.settings import Settings
from gateway.store import Store
from gateway.store.approvals import Approval
from gateway.store.audit import Entry
from gateway.store.changes import Changes
from gateway.tools.action import Action, Tool
from gateway.tools.call import Call
from gateway.workers.mac import Mac

logger = logging.getLogger(__name__)


class Calls:
    def __init__(self, tools: Mapping[str, Tool], store: Store, changes: Changes, mac: Mac, settings: Settings) -> None:
        self.tools = {gateway.name: gateway, **tools}
        self.policy = Policy(settings, [action for tool in tools.values() for action in tool.actions.values()])
        self.limits = Limits(store.audit, settings.rate_limit)
        self._runner = Runner(store, self.policy, settings)
        self.approvals = Approvals(store, changes, self._runner, self.limits, settings, self._stored_job)
        self._store = store
        self._mac = mac
        self._settings = settings
        self._bursts: dict[tuple[int, str], tuple[int, float]] = {}

    async def call(self, caller: Caller, tool: str, given: Mapping[str, Any]) -> Outcome:
        """Never raises. The caller must not cancel it, or an effect could go unrecorded."""
        started, entry = time.perf_counter(), Entry(caller.agent.id, caller.token_id, tool)
        with suppress(orjson.JSONEncodeError):
            entry.arguments = orjson.dumps(given)
        try:
            try:
                outcome = await self._answer(caller, tool, given, entry)
            except CallError as error:
                if error.code == "invalid_arguments" and not error.hint and (action := self._find(tool, given)):
                    error.hint = action.usage
                entry.reason = error.message
                outcome = Outcome.error(error, may_read=Tier.READ in caller.agent.grant.tiers)
            entry.result, entry.duration_ms = outcome.result, round((time.perf_counter() - started) * 1000, 3)
            self._record(entry, outcome)
        except Exception as error:
            return _breakdown(error, entry)
        return outcome

    async def _answer(self, caller: Caller, tool: str, given: Mapping[str, Any], entry: Entry) -> Outcome:
        action = self._find(tool, given)
        if action:
            entry.action, entry.tier = action.name, action.tier
        self._runner.admit(caller)
        own = action is not None and action.tier is None
        self.limits.charge(caller.agent, Allowance.GATEWAY if own else Allowance.CALLS, entry)
        if action is None:
            raise self._unknown(tool)
        if entry.arguments is None:
            raise CallError("invalid_arguments", "The arguments hold a number that is too large.", "")
        job = self._job(caller, action, given, entry)
        if own:
            entry.approval_id = job.arguments.get("approval_id", "")[:32] or None
        self._runner.keep_secrets_unseen(job)

        may_ask = job.decision.verdict == "ask" or action.protected_if is not None
        if may_ask and (earlier := self.approvals.join(job, entry)):
            return earlier
        await self._runner.plan(job)
        entry.tier, entry.reason = job.decision.tier, job.decision.reason
        if self._runner.is_dry_run(job):
            return Outcome.dry_run(job.preview(), job.decision.verdict == "ask", job.call.may_read)
        if job.decision.verdict == "ask":
            # Planning gave way to other calls, and one of them may have been this one's twin.
            return self.approvals.join(job, entry) or self.approvals.ask(job, entry)

        if job.decision.tier is Tier.PROTECTED:
            self.limits.charge(caller.agent, Allowance.PROTECTED, entry)
        if action.changes(job.decision.tier):
            # Written first: what cannot be recorded does not run, and a crash leaves a trace.
            self._store.audit.write(entry)
        return await self._runner.run(job)

    def lacking(self, caller: Caller, tool: str, given: Mapping[str, Any]) -> Tier | None:
        """The tier whose absence alone would refuse this call, as far as its arguments tell."""
        if action := self._find(tool, given):
            names = action.signature.public_names
            tier = action.tier_for({name: given.get(public) for name, public in names.items()})
            return self.policy.at(tier, caller.agent.grant, action).lacks
        return None

    def _find(self, tool: str, given: Mapping[str, Any]) -> Action | None:
        actions = self.tools[tool].actions if tool in self.tools else {}
        name = given.get("action")
        return actions.get(None) or (actions.get(name) if isinstance(name, str) else None)

    def _unknown(self, tool: str) -> CallError:
        if tool not in self.tools:
            close = suggest(tool[:64], list(self.tools))
            return CallError("not_found", f"There is no tool {tool[:64]!r}.{close}", "List the tools again.")
        actions = ", ".join(str(name) for name, action in self.tools[tool].actions.items() if action.supported)
        return CallError("invalid_arguments", f"{tool} needs a known `action`.", f"Its actions are: {actions}.")

    def _job(self, caller: Caller, action: Action, given: Mapping[str, Any], entry: Entry) -> Job:
        """Validates a call and applies the policy to it."""
        # `confirm` is apple-mcp-server's way to approve, and means nothing here. Null means "not given".
        dropped = ("confirm", "action") if action.name else ("confirm",)
        given = {name: value for name, value in given.items() if value is not None and name not in dropped}
        grant = caller.agent.grant
        try:
            arguments = action.signature.validate(given)
        except CallError:
            if action.lower is None:
                # Mending the arguments would be a waste if the call is refused anyway.
                self.policy.at(action.tier, grant, action).enforce()
            raise
        decision = self.policy.decide(grant, action, arguments)
        entry.tier, entry.reason = decision.tier, decision.reason
        decision.enforce()
        if action.tier is None:
            call: Call = OwnCall(caller.agent, self._mac, self._settings, self._store, self.approvals, self.limits)
        else:
            call = Call(caller.agent, self._mac, self._settings)
        return Job(caller, action, given, arguments, call, decision)

    def _stored_job(self, caller: Caller, approval: Approval) -> Job:
        action = self._find(approval.tool, {"action": approval.action})
        if action is None:
            raise self._unknown(approval.tool)
        return self._job(caller, action, approval.arguments, approval.entry("running", ""))

    def _record(self, entry: Entry, outcome: Outcome) -> None:
        if entry.charged:
            if entry.row is None or outcome.result != "pending":
                self._store.audit.write(entry)
            return
        # No allowance bounds these refusals, so a minute's worth share one row.
        key, now = (entry.agent_id or 0, entry.result), clock.now()
        row, until = self._bursts.get(key, (0, 0))
        if now < until:
            self._store.audit.again(row)
        else:
            self._store.audit.write(entry)
            self._bursts[key] = entry.row or 0, now + WINDOW


def _breakdown(error: Exception, entry: Entry) -> Outcome:
    """Fails closed: a result that could not be recorded is not given out."""
    if isinstance(error, sqlite3.Error):
        logger.error("A call could not be recorded: %s", error)
        cause = "The gateway cannot write its records just now."
    else:
        logger.error("A call of %r broke", entry.tool[:64], exc_info=error)
        cause = "The gateway met a fault, which the owner's log describes."
    if entry.row is not None and entry.approval_id is None:
        return Outcome.error(CallError("outcome_unknown", cause, "It may have taken effect. Check before you retry."))
    return Outcome.error(CallError("unavailable", f"{cause} Nothing was changed.", "Try again shortly."))
