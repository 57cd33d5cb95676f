"""Holding a call for the owner, running it at most once when they approve, and handing the agent its result."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable, Sequence

from gateway import clock
from gateway.agents import Agent, Caller, Tier
from gateway.calls.batch import Batches
from gateway.calls.jobs import Job
from gateway.calls.limits import Allowance, Limits
from gateway.calls.outcome import Outcome
from gateway.calls.runner import Runner
from gateway.credentials import new_id
from gateway.errors import CallError, LostInFlight
from gateway.settings import Settings
from gateway.store import Store
from gateway.store.approvals import Approval, Status
from gateway.store.audit import Entry
from gateway.store.changes import Changes

logger = logging.getLogger(__name__)

DECIDE_SECONDS = 30 * 60
COLLECT_SECONDS = 5 * 60
MAX_OPEN = 10

_NOTHING_RAN = "Nothing was done."


class Approvals:
    def __init__(
        self,
        store: Store,
        changes: Changes,
        runner: Runner,
        batches: Batches,
        limits: Limits,
        settings: Settings,
    ) -> None:
        self._store = store
        self._changes = changes
        self._runner = runner
        self._limits = limits
        self._settings = settings
        self._batches = batches
        self._running: dict[str, asyncio.Task[None]] = {}
        self.on_request: list[Callable[[Approval], None]] = []
        """Told of each new request. These must neither block nor raise."""

    def join(self, job: Job) -> Outcome | None:
        """The answer to a call that is identical to an open request, or to one whose result is still uncollected."""
        earlier = self._store.approvals.latest(job.caller.agent.id, job.fingerprint())
        if earlier is None or earlier.standing in ("expired", "cancelled"):
            return None
        if earlier.finished_at is not None and (
            earlier.delivered or clock.now() - earlier.finished_at > COLLECT_SECONDS
        ):
            return None
        job.entry.approval_id = earlier.id
        job.entry.reason = "It is the same as an earlier request, so it did not run again."
        return self._deliver(earlier, job.caller.agent)

    def require_room(self, agent: Agent) -> None:
        if sum(not approval.overdue for approval in self._store.approvals.open(agent.id)) >= MAX_OPEN:
            message = f"This agent already has {MAX_OPEN} requests waiting for the owner."
            raise CallError("rate_limited", message, "Wait for one, or cancel one.", retry_after=60)

    def ask(self, job: Job, advice: Sequence[str]) -> Outcome:
        agent, entry, now, fingerprint = job.caller.agent, job.entry, clock.now(), job.fingerprint()
        self._runner.check_again(job)
        self.require_room(agent)
        self._limits.charge(agent, Allowance.PROTECTED, entry)
        earlier = self._store.approvals.latest(agent.id, fingerprint)
        approval = Approval(
            id=new_id("req"),
            agent_id=agent.id,
            agent=agent.name,
            token_id=job.caller.token_id,
            tool=job.asked.tool,
            action=job.asked.name,
            tier=str(job.decision.tier),
            arguments=job.pinned(),
            fingerprint=fingerprint,
            preview=job.preview(),
            seal=job.seal(),
            repeat_of=earlier.id if earlier else None,
            created_at=now,
            expires_at=now + DECIDE_SECONDS,
            subjects=None if job.asked.tier in (None, Tier.BLOCKED) else list(dict.fromkeys(job.described().subjects)),
            steps=[step.step() for step in job.steps],
            advice=advice,
        )
        entry.result, entry.approval_id = "pending", approval.id
        self._store.approvals.add(approval, entry)
        for tell in self.on_request:
            tell(approval)
        return self._deliver(approval, agent)

    async def wait(self, agent: Agent, approval_id: str, seconds: float) -> Outcome:
        await self._changes.until(lambda: self._own(agent, approval_id).finished_at, seconds)
        approval = self._own(agent, approval_id)
        caller = self._store.tokens.caller(agent.id, approval.token_id)
        self._runner.admit(caller)
        return self._deliver(approval, caller.agent)

    async def decided(self, approval: Approval, seconds: float) -> None:
        """Returns once the request is no longer pending, or after `seconds`."""
        await self._changes.until(
            lambda: (self._store.approvals.get(approval.id) or approval).status != "pending", seconds
        )

    def url(self, approval: Approval) -> str:
        return f"{self._settings.url}/approvals/{approval.id}"

    def cancel(self, agent: Agent, approval_id: str) -> None:
        approval = self._own(agent, approval_id)
        if not self._store.approvals.withdraw(approval, "cancelled", "The agent withdrew it."):
            message = f"That request can no longer be cancelled: its status is {approval.status}."
            raise CallError("conflict", message, "Use `wait` to get its result.")

    async def watch(self) -> None:
        """Starts what the owner has approved, here or by a command, and expires what they have not."""
        while not self._changes.stopping:
            try:
                for approval in self._store.approvals.due():
                    if approval.overdue:
                        self._store.approvals.withdraw(approval, "expired", "Its time ran out.")
                    elif approval.status == "approved" and approval.id not in self._running:
                        self._running[approval.id] = asyncio.create_task(self._see_through(approval))
            except sqlite3.Error as error:
                logger.error("Approvals are on hold, because the database is not usable: %s", error)
                await asyncio.sleep(1)
            await self._changes.next(1)

    async def drain(self) -> None:
        await asyncio.gather(*self._running.values())

    async def _see_through(self, approval: Approval) -> None:
        started, entry = time.perf_counter(), approval.entry("running", "")
        try:
            caller = self._store.tokens.caller(approval.agent_id, approval.token_id)
            try:
                outcome = await self._carry_out(caller, approval, entry)
            except CallError as error:
                entry.reason = error.message
                outcome = Outcome.error(error, may_read=Tier.READ in caller.agent.grant.tiers)
            except Exception:
                if entry.row is None:
                    raise
                logger.exception("The approved request %s broke off", approval.id)
                outcome = Outcome.error(LostInFlight("unavailable", "It broke off partway, on a fault in the gateway."))
            if outcome is not None:
                entry.finish(outcome.result, started)
                # `read` shapes every result and error, and a batch can hold steps of any tier.
                needs = caller.agent.grant.tiers & {Tier.READ, Tier.CAPTURE, approval.tier}
                await self._keep(approval, outcome.packed(needs), entry)
        except Exception:
            # Still `approved`, so nothing has run and it is safe for `watch` to try again.
            logger.exception("The approved request %s could not be started", approval.id)
            await asyncio.sleep(1)
        finally:
            del self._running[approval.id]

    async def _carry_out(self, caller: Caller, approval: Approval, entry: Entry) -> Outcome | None:
        """None if the request was withdrawn at the last moment."""
        # Every step of a batch must still hold before the first one runs.
        ticked = [step for index, step in enumerate(approval.steps) if index not in approval.skipped]
        for step in ticked or [approval.whole]:
            job = await self._runner.replan(caller, step, approval.entry("running", "", step), approved=True)
        if self._runner.is_dry_run(job.caller):
            return Outcome.dry_run(approval.preview, True, job.call.may_read)
        entry.reason = "The owner approved it."
        if not self._store.approvals.start(approval, entry):
            return None
        if ticked:
            entries = [approval.entry("running", "", step) for step in approval.steps]
            return await self._batches.run(caller, approval.steps, entries, True, approval.skipped)
        job.entry = entry
        return await self._runner.run(job)

    async def _keep(self, approval: Approval, packed: bytes, entry: Entry) -> None:
        """Stores the result, outlasting a database that is locked or full for a while."""
        statuses: dict[str, Status] = {"ok": "done", "outcome_unknown": "unknown"}
        while True:
            try:
                return self._store.approvals.finish(approval, statuses.get(entry.result, "failed"), packed, entry)
            except sqlite3.OperationalError:
                if self._changes.stopping:
                    return None
                await asyncio.sleep(1)

    def _own(self, agent: Agent, approval_id: str) -> Approval:
        approval = self._store.approvals.get(approval_id)
        if approval is None or approval.agent_id != agent.id:
            raise CallError("not_found", "This agent has no request with that id.", "Use the id from `pending`.")
        return approval

    def _deliver(self, approval: Approval, agent: Agent) -> Outcome:
        if approval.standing in ("pending", "approved", "running"):
            return Outcome.pending(approval, self.url(approval))
        packed = approval.outcome or Outcome.error(_ending(approval)).packed()
        outcome = Outcome.unpacked(packed, approval.finished_at or approval.expires_at, agent.grant.tiers)
        if not approval.delivered:
            self._store.approvals.mark_delivered(approval)
        return outcome


def _ending(approval: Approval) -> CallError:
    """Why a request that has ended has no result."""
    match approval.standing:
        case "denied":
            note = f" Their note: {approval.note}" if approval.note else ""
            return CallError(
                "denied", f"The owner denied this. {_NOTHING_RAN}{note}", "Do not ask again unless they say so."
            )
        case "cancelled":
            return CallError("denied", f"The request was cancelled. {_NOTHING_RAN}", "Ask anew if you still need it.")
        case "expired":
            return CallError("expired", f"The request's time ran out. {_NOTHING_RAN}", "Ask anew if you still need it.")
        case "unknown":
            message = "This request was started, and how it ended is not known."
            return CallError("outcome_unknown", message, "It may have taken effect. Check before you ask again.")
        case status:
            return CallError("expired", f"The result is no longer kept. The request's status is {status}.", "")
