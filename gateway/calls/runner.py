"""The last steps of a call, the same whether it runs at once or after approval: plan, check again, run."""

import hashlib
import logging
import math
from collections.abc import Awaitable
from dataclasses import dataclass
from functools import partial
from typing import Any

import orjson

from gateway import clock
from gateway.agents import Caller, Tier
from gateway.calls.outcome import Outcome
from gateway.calls.policy import Decision, Policy
from gateway.errors import CallError, LostInFlight
from gateway.settings import Settings
from gateway.store import Store
from gateway.store.approvals import Preview
from gateway.tools.action import Action
from gateway.tools.call import Call
from gateway.tools.plan import Plan

logger = logging.getLogger(__name__)

UNSAFE_WARNING = (
    "Approving this hands over the whole Mac. It can do anything that you can, including changing this gateway."
)
CUTS_LINK_WARNING = "This can disconnect you from the Mac. If you are away, you may not be able to get back in."


class _HeldBack(CallError):
    """A refusal to capture, which leaves nothing half done."""


@dataclass(slots=True)
class Job:
    """A validated call on its way to running."""

    caller: Caller
    action: Action
    given: dict[str, Any]
    """The arguments as JSON, under their public names."""
    arguments: dict[str, Any]
    """The handler's keyword arguments."""
    call: Call
    decision: Decision
    plan: Plan | None = None

    def preview(self) -> Preview:
        plan = self.described()
        warnings = [*plan.warnings]
        if plan.cuts_link:
            warnings.append(CUTS_LINK_WARNING)
        if self.decision.tier is Tier.UNSAFE:
            warnings.append(UNSAFE_WARNING)
        return Preview(plan.summary, dict(plan.facts), plan.undo, warnings)

    def seal(self) -> bytes:
        """A hash of all that the owner approves."""
        return hashlib.sha256(orjson.dumps([self.preview(), self.described().state])).digest()

    def pinned(self) -> dict[str, Any]:
        merged = {**self.given, **self.described().pin}
        return {name: value for name, value in merged.items() if value is not None}

    def described(self) -> Plan:
        """The action's own plan or, for one that makes none, a plan written from its declaration."""
        if self.plan:
            return self.plan
        facts = {
            name: value if isinstance(value, str) else orjson.dumps(value).decode()
            for name, value in self.given.items()
        }
        changes = self.action.changes(self.decision.tier)
        undo = (
            "It is a visible change that you can reverse."
            if changes
            else "It changes nothing, but the agent keeps what it learns."
        )
        run = partial(self.action.handler, self.call, **self.arguments)
        return Plan(f"Run {self.action.full_name}: {self.action.summary}", facts, run, undo=undo)


class Runner:
    def __init__(self, store: Store, policy: Policy, settings: Settings) -> None:
        self._store = store
        self._policy = policy
        self._settings = settings

    def admit(self, caller: Caller) -> None:
        if caller.paused:
            raise CallError("paused", "The owner has paused this agent's access.", "Wait until the owner resumes it.")
        if not caller.is_valid(clock.now()):
            raise CallError("not_allowed", "This agent's access has ended.", "Ask the owner to let you in again.")

    def is_dry_run(self, job: Job) -> bool:
        return job.action.tier is not None and (self._settings.dry_run or job.caller.agent.grant.dry_run)

    async def plan(self, job: Job) -> None:
        """Resolves the target, and decides again in the light of it and of anything the owner did meanwhile."""
        if not job.action.plans:
            return
        job.plan = await self._guarded(job, job.action.handler(job.call, **job.arguments), changes=False)
        job.caller = self._store.tokens.caller(job.caller.agent.id, job.caller.token_id)
        self.admit(job.caller)
        job.decision = self._policy.decide(job.caller.agent.grant, job.action, job.arguments, job.plan)
        job.decision.enforce()

    async def run(self, job: Job) -> Outcome:
        job.call.answers = 0
        job.call.may_capture = partial(self._may_capture, job)
        work = job.plan.run() if job.plan else job.action.handler(job.call, **job.arguments)
        value = await self._guarded(job, work, changes=job.action.changes(job.decision.tier))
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

    def _may_capture(self, job: Job) -> None:
        self.admit(self._store.tokens.caller(job.caller.agent.id, job.caller.token_id))
        self.keep_secrets_unseen(job)

    async def _guarded(self, job: Job, work: Awaitable[Any], changes: bool) -> Any:
        """Makes an error say truthfully whether something may have happened."""
        try:
            return await work
        except _HeldBack:
            raise
        except LostInFlight as error:
            if changes:
                raise
            raise CallError(error.cause, error.message, "Nothing was changed. Try again.") from None
        except CallError as error:
            if changes and job.call.answers and error.code in ("timeout", "unavailable"):
                raise LostInFlight("unavailable", f"It broke off partway. {error.message}") from None
            raise
        except Exception:
            logger.exception("%s broke", job.action.full_name)
            message = f"{job.action.full_name} met a fault in the gateway, which the owner's log describes."
            if changes and job.call.answers:
                raise LostInFlight("unavailable", message) from None
            raise CallError("failed", message, "Tell the owner.") from None
