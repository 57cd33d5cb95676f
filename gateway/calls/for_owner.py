"""The call path as the owner uses it: asking what it would decide, and taking agents' changes back."""

import time
from collections.abc import Sequence
from typing import Any

from gateway import clock
from gateway.agents import SCOPES, Agent, Caller, Grant
from gateway.calls.jobs import Job
from gateway.calls.limits import Allowance
from gateway.calls.looking import look_ahead
from gateway.calls.path import BATCH, Calls
from gateway.calls.policy import Decision
from gateway.errors import CallError
from gateway.store import Store
from gateway.store.audit import OWNER, Entry
from gateway.store.undo import Undoable


class ForOwner:
    def __init__(self, calls: Calls, store: Store) -> None:
        self._calls = calls
        self._store = store

    async def explain(self, agent_id: int, tool: str, given: dict[str, Any], resolve: bool = True) -> dict[str, object]:
        """What would become of a call. It reads the Mac to `resolve` the target, and runs and charges nothing."""
        calls, caller = self._calls, self._store.tokens.caller(agent_id, "")
        entry = Entry(agent_id, None, tool)
        try:
            calls.runner.admit(caller)
            job = calls.jobs.make(caller, tool, given, entry)
            if job.action is BATCH:
                raise CallError("invalid_arguments", "A batch is decided step by step.", "Explain each step.")
            if job.action.tier is not None:
                calls.limits.require(caller.agent, Allowance.CALLS)
            calls.runner.keep_secrets_unseen(job)
            resolved = resolve or (job.action.tier is None and not job.is_undo)
            if resolve or not (job.action.plans or job.is_undo):
                await calls.plan(job)
            decision = job.decision
            dry_run = job.action.tier is not None and calls.runner.is_dry_run(caller)
            if not dry_run and (decision.verdict == "ask" or decision.uses_protected_allowance):
                calls.limits.require(caller.agent, Allowance.PROTECTED)
            if not dry_run and decision.verdict == "ask":
                calls.approvals.require_room(caller.agent)
            elif resolve and not dry_run and job.plan is None and job.action.tier is not None:
                await look_ahead(job)
        except CallError as error:
            reason = f"{error.message} {error.private}".strip()
            return {"decision": "refuse", "code": error.code, "tier": entry.tier, "reason": reason, "hint": error.hint}
        verdict = "dry_run" if dry_run else decision.verdict
        explained = {"decision": verdict, "tier": decision.tier, "reason": decision.reason, "rule": decision.rule}
        return explained | {"resolved": resolved, "preview": job.preview() if job.plan else None}

    async def undo(self, ids: Sequence[str]) -> list[dict[str, object]]:
        """Takes changes back in the order given. One that cannot be undone is left, and the rest go on."""
        changes = filter(None, map(self._store.undo.get, ids))
        return [{"id": change.id, "what": change.what, "problem": await self._undo(change)} for change in changes]

    async def _undo(self, change: Undoable) -> str | None:
        started, entry = time.perf_counter(), Entry(change.agent_id, None, OWNER, "undo")
        # The owner is bound by no grant, so this works for an agent that is paused or revoked.
        caller = Caller(Agent(change.agent_id, OWNER, Grant(frozenset(SCOPES)), "active", clock.now()), "", False)
        undoing = f"{change.action} ({change.id})"
        try:
            if change.status != "kept":
                raise CallError("conflict", "That change has been undone already.", "")
            action = self._calls.jobs.inverse(change)
            call = self._calls.jobs.new_call(caller.agent, action)
            job = Job(caller, entry, action, {}, action, {}, call, Decision("run", action.tier, ""))
            self._calls.runner.aim_at_inverse(job, change)
            await self._calls.runner.resolve(job)
            entry.reason = f"The owner undid {undoing}."
            self._store.audit.write(entry)
            await self._calls.runner.run(job)
            entry.finish("ok", started)
            return None
        except CallError as error:
            entry.finish(error.code, started)
            entry.reason = f"The owner could not undo {undoing}. {error.message}"
            return f"{error.message} {error.private}".strip()
        finally:
            self._store.audit.write(entry)
