"""The last steps of a call, the same whether it runs at once or after approval: plan, check again, run."""

import logging
import math
import sqlite3
from collections.abc import Awaitable
from functools import partial
from typing import Any

from gateway import clock
from gateway.agents import Caller, Tier
from gateway.calls.duplicates import Duplicates
from gateway.calls.jobs import Job, Jobs
from gateway.calls.limits import Allowance, Limits
from gateway.calls.outcome import Outcome
from gateway.calls.policy import Policy
from gateway.errors import CallError, LostInFlight
from gateway.settings import Settings
from gateway.store import Store
from gateway.store.approvals import Step
from gateway.store.audit import Entry
from gateway.store.undo import Undoable
from gateway.workers.turns import after_waiting

logger = logging.getLogger(__name__)


class _HeldBack(CallError):
    """A refusal to capture, which leaves nothing half done."""


class Runner:
    def __init__(self, jobs: Jobs, store: Store, policy: Policy, limits: Limits, settings: Settings) -> None:
        self.duplicates = Duplicates(store.rules)
        self._jobs = jobs
        self._store = store
        self._policy = policy
        self._limits = limits
        self._settings = settings

    def admit(self, caller: Caller) -> None:
        if caller.paused:
            raise CallError("paused", "The owner has paused this agent's access.", "Wait until the owner resumes it.")
        if not caller.is_valid(clock.now()):
            raise CallError("not_allowed", "This agent's access has ended.", "Ask the owner to let you in again.")

    def is_dry_run(self, caller: Caller) -> bool:
        return self._settings.dry_run or caller.agent.grant.dry_run

    async def plan(self, job: Job) -> None:
        """Resolves the target, and decides again in the light of it, of the rules, and of what changed meanwhile."""
        if job.is_undo:
            self.aim_at_inverse(job, await job.action.handler(job.call, **job.arguments))
            job.decide(self._policy.decide(job.caller.agent.grant, job.action, job.arguments))
        if job.action.plans:
            await self.resolve(job)
        elif job.decision.verdict != "ask":
            return
        self.check_again(job)
        job.decide(self._policy.decide(job.caller.agent.grant, job.action, job.arguments, job.plan))
        if job.decision.verdict == "ask":
            rules = self._store.rules.for_call(job.caller.agent.id, job.action.full_name)
            job.decide(self._policy.apply(rules, job.decision, job.action, job.plan))

    def check_again(self, job: Job) -> None:
        """For after any wait: the agent must still be let in, and on the same terms."""
        job.caller = self._store.tokens.caller(job.caller.agent.id, job.caller.token_id)
        self.admit(job.caller)
        if job.caller.agent.grant != job.call.agent.grant:
            raise CallError("conflict", "The owner changed this agent's grant meanwhile.", "Call again.")

    async def resolve(self, job: Job) -> None:
        job.plan = await self._guarded(job, job.action.handler(job.call, **job.arguments), changes=False)

    def aim_at_inverse(self, job: Job, change: Undoable) -> None:
        job.undoes, job.action = change, self._jobs.inverse(change)
        job.arguments = job.action.signature.validate(self._store.undo.arguments(change))

    async def replan(self, caller: Caller, step: Step, entry: Entry, approved: bool) -> Job:
        """The job for a stored call, if the grant still allows it and any approval still fits its target."""
        caller = self._store.tokens.caller(caller.agent.id, caller.token_id)
        self.admit(caller)
        job = self._jobs.make(caller, step.tool, step.given, entry)
        try:
            await self.plan(job)
        except CallError as error:
            if error.code in ("not_found", "ambiguous"):
                raise _target_changed(f" {error.message}") from None
            raise
        binding = step.asks or job.decision.verdict == "ask"
        if binding and (job.seal().hex() != step.seal if approved else job.decision.verdict == "ask"):
            raise _target_changed("")
        self.keep_secrets_unseen(job)
        return job

    async def run_unasked(self, job: Job) -> Outcome:
        """Runs a job that needs no approval. A change is recorded first, and is not made if that fails."""
        if job.decision.uses_protected_allowance:
            self.keep_secrets_unseen(job)
            self._limits.charge(job.caller.agent, Allowance.PROTECTED, job.entry)
            with self._store.db.transaction():
                self._store.audit.write(job.entry)
        elif job.action.changes(job.decision.tier):
            self._store.audit.write(job.entry)
        return await self.run(job)

    async def run(self, job: Job) -> Outcome:
        changes = job.action.changes(job.decision.tier)
        if changes:
            self.duplicates.note_change(job)
        if job.undoes and not self._store.undo.claim(job.undoes):
            raise CallError("conflict", "That change has been undone already.", "")
        job.call.acted, job.call.may_capture = False, partial(self._may_capture, job)
        work = job.plan.run() if job.plan else job.action.handler(job.call, **job.arguments)
        # The owner's undo has no token, and no pause stops it.
        before = after_waiting.set(partial(self._still_wanted, job) if changes and job.caller.token_id else None)
        try:
            value = await self._guarded(job, work, changes)
        except CallError as error:
            if job.undoes and error.code != "outcome_unknown":
                self._store.undo.release(job.undoes)
            raise
        finally:
            after_waiting.reset(before)
            if job.call.inverses and not job.undoes:
                self._keep_inverses(job)
        if job.undoes:
            self._store.undo.mark_undone(job.undoes)
            for was, now in job.call.successors.items():
                self._store.undo.hand_down(job.undoes, was, now)
        # A secret that came onto the screen while the action ran may be in its result.
        self.keep_secrets_unseen(job, already_ran=True)
        return value if isinstance(value, Outcome) else Outcome.ok(value)

    def keep_secrets_unseen(self, job: Job, already_ran: bool = False) -> None:
        """Refuses to look at the screen while one of the gateway's secrets may be on it."""
        if job.decision.tier not in (Tier.CAPTURE, Tier.UNSAFE) and job.action.tier is not Tier.CAPTURE:
            return
        until = max(self._store.sign_in.link_unspent_until(), self._store.tokens.on_screen_until(job.caller.agent.id))
        if (wait := math.ceil(until - clock.now())) <= 0:
            return
        why = "a sign-in link or a new token may be on the Mac's screen"
        if already_ran and job.decision.tier is Tier.UNSAFE:
            raise CallError("outcome_unknown", f"It ran, but its result is withheld: {why}.", "Do not repeat it.")
        message = f"Capture and unsafe actions are held back, because {why}."
        raise _HeldBack("unavailable", message, f"Try again in {wait} seconds.", retry_after=wait)

    def _still_wanted(self, job: Job) -> None:
        """A change that has begun is seen through, so that it is not left half made."""
        if not job.call.acted:
            self.check_again(job)

    def _may_capture(self, job: Job) -> None:
        self.admit(self._store.tokens.caller(job.caller.agent.id, job.caller.token_id))
        self.keep_secrets_unseen(job)

    def _keep_inverses(self, job: Job) -> None:
        for what, inverse, arguments in job.call.inverses:
            self._store.undo.keep(job.caller.agent.id, job.action.full_name, job.entry.row, what, inverse, arguments)

    async def _guarded(self, job: Job, work: Awaitable[Any], changes: bool) -> Any:
        """Makes an error say truthfully whether something may have happened."""
        try:
            return await work
        except _HeldBack:
            raise
        except LostInFlight as error:
            raise (error if changes else error.harmless()) from None
        except CallError as error:
            if changes and job.call.acted and error.code in ("timeout", "unavailable"):
                raise LostInFlight("unavailable", f"It broke off partway. {error.message}") from None
            if error.code == "invalid_arguments" and not error.hint:
                error.hint = job.asked.usage
            raise
        except sqlite3.Error:
            raise
        except Exception:
            logger.exception("%s broke", job.action.full_name)
            message = f"{job.action.full_name} met a fault in the gateway, which the owner's log describes."
            if changes and job.call.acted:
                raise LostInFlight("unavailable", message) from None
            raise CallError("failed", message, "Tell the owner.") from None


def _target_changed(how: str) -> CallError:
    message = f"The target changed after it was previewed.{how} Nothing was done."
    return CallError("conflict", message, "Look at it again, and ask anew if you still need to.")
