"""Several calls as one request: all planned first, then run in order until one fails."""

import time
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import orjson

from gateway.agents import Caller, Tier
from gateway.calls.jobs import Job, Jobs
from gateway.calls.limits import Allowance, Limits
from gateway.calls.outcome import Outcome
from gateway.calls.policy import Decision
from gateway.calls.runner import Runner
from gateway.errors import CallError
from gateway.store import Store
from gateway.store.approvals import Step
from gateway.store.audit import Entry
from gateway.tools.plan import Plan

MAX_STEPS = 20


class Batches:
    def __init__(self, jobs: Jobs, runner: Runner, limits: Limits, store: Store) -> None:
        self._jobs = jobs
        self._runner = runner
        self._limits = limits
        self._store = store

    async def plan(self, batch: Job, calls: Sequence[tuple[str, dict[str, Any]]]) -> None:
        """Takes each step as far as a lone call goes before it runs. The batch asks the owner if any step would."""
        caller = batch.caller
        entries = [
            Entry(caller.agent.id, caller.token_id, tool, arguments=orjson.dumps(given)) for tool, given in calls
        ]
        self._limits.charge(caller.agent, Allowance.CALLS, *entries)
        batch.entry.steps = entries
        for number, ((tool, given), entry) in enumerate(zip(calls, entries, strict=True), 1):
            try:
                if tool == batch.action.tool:
                    raise CallError("invalid_arguments", f"A batch cannot hold calls of {tool}.", "Make them alone.")
                job = self._jobs.make(caller, tool, given, entry)
                self._runner.keep_secrets_unseen(job)
                await self._runner.plan(job)
            except CallError as error:
                entry.result, entry.reason = error.code, error.message
                error.message = f"Step {number}: {error.message} No step was run."
                raise
            batch.steps.append(job)
        batch.plan = self._described(batch)
        tiers = [job.decision.tier for job in batch.steps if job.decision.verdict == "ask"]
        if tiers:
            tier = Tier.UNSAFE if Tier.UNSAFE in tiers else tiers[0]
            batch.decide(Decision("ask", tier, f"{len(tiers)} of its {len(calls)} steps need approval."))
        else:
            # Each of these is charged as it runs, and running out must not leave the batch half done.
            if protected := sum(job.decision.uses_protected_allowance for job in batch.steps):
                self._limits.require(caller.agent, Allowance.PROTECTED, protected)
            batch.decide(Decision("run", None, "None of its steps needs approval."))

    async def run(
        self,
        caller: Caller,
        steps: Sequence[Step],
        entries: Sequence[Entry],
        approved: bool,
        skipped: Collection[int] = (),
    ) -> Outcome:
        outcomes: list[Outcome | str] = []
        for index, (step, entry) in enumerate(zip(steps, entries, strict=True)):
            if index in skipped:
                outcomes.append("skipped")
            elif any(isinstance(each, Outcome) and each.is_error for each in outcomes):
                outcomes.append("not_run")
            else:
                outcomes.append(await self._run_step(caller, step, entry, approved))
        return Outcome.of_steps([step.full_name for step in steps], outcomes)

    async def _run_step(self, caller: Caller, step: Step, entry: Entry, approved: bool) -> Outcome:
        started = time.perf_counter()
        try:
            # Planned afresh, since the steps before it have changed the Mac.
            job = await self._runner.replan(caller, step, entry, approved)
            if self._runner.is_dry_run(job.caller):
                raise CallError("conflict", "The owner has put this agent on a dry run.", "")
            if approved:
                entry.reason = "The owner approved it, as a step of a batch."
                with self._store.db.transaction():
                    self._store.audit.write(entry)
            outcome = await (self._runner.run if approved else self._runner.run_unasked)(job)
        except CallError as error:
            entry.reason = error.message
            outcome = Outcome.error(error, may_read=Tier.READ in caller.agent.grant.tiers)
        entry.finish(outcome.result, started)
        self._store.audit.write(entry)
        return outcome

    def _described(self, batch: Job) -> Plan:
        steps = [job.step() for job in batch.steps]
        facts: dict[str, str] = {}
        for number, step in enumerate(steps, 1):
            facts[f"Step {number}"] = step.preview.summary
            facts |= {f"{number}. {label}": value for label, value in step.preview.facts.items()}
        warnings = [f"Step {n}: {warning}" for n, step in enumerate(steps, 1) for warning in step.preview.warnings]
        undo = "Each step can be undone." if all(step.preview.undo for step in steps) else None
        run = partial(self.run, batch.caller, steps, batch.entry.steps, approved=False)
        return Plan(
            f"Carry out a plan of {len(steps)} step{'s' * (len(steps) > 1)}.", facts, run, undo=undo, warnings=warnings
        )
