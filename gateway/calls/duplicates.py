"""Some clients send a call twice. The second of two identical changes gets the first one's result."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from gateway import clock
from gateway.agents import Tier
from gateway.calls.jobs import Job
from gateway.calls.outcome import Outcome
from gateway.errors import CallError
from gateway.store.rules import Rules

SECONDS = 10
_RAN = ("ok", "outcome_unknown")


@dataclass(frozen=True, slots=True)
class _Latest:
    fingerprint: bytes
    tool: str
    until: float
    outcome: Outcome


class Duplicates:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._latest: dict[int, _Latest] = {}
        self._under_way: dict[tuple[int, bytes], asyncio.Event] = {}

    async def once(self, job: Job, pursue: Callable[[Job], Awaitable[Outcome]]) -> Outcome:
        agent, fingerprint = key = job.caller.agent.id, job.fingerprint()
        while twin := self._under_way.get(key):
            await twin.wait()
        latest = self._latest.get(agent)
        if latest and latest.fingerprint == fingerprint and 0 < latest.until - clock.now() <= SECONDS:
            job.entry.reason = "It is a duplicate of the call before it, so it did not run again."
            return latest.outcome.as_duplicate()
        self._under_way[key] = asyncio.Event()
        try:
            return self._keep(job, fingerprint, await pursue(job))
        except CallError as error:
            self._keep(job, fingerprint, Outcome.error(error, job.call.may_read))
            raise
        finally:
            self._under_way.pop(key).set()

    def note_change(self, job: Job) -> None:
        """After another change by the same agent, or by anyone in the same app, a repeat may well be meant."""
        now, changer = clock.now(), job.caller.agent.id
        for agent, latest in list(self._latest.items()):
            if agent == changer or latest.tool == job.action.tool or latest.until <= now:
                del self._latest[agent]

    def _keep(self, job: Job, fingerprint: bytes, outcome: Outcome) -> Outcome:
        if job.entry.approval_id:
            # It collected an approved result, and under a timed grant its twin would run unasked.
            keep = outcome.result in _RAN and bool(self._rules.for_call(job.caller.agent.id, job.action.full_name))
        elif job.steps:
            keep = any(_lasts(step) and step.entry.result in _RAN for step in job.steps)
        else:
            keep = outcome.result in _RAN and job.decision.verdict == "run" and not job.undoes and _lasts(job)
        if keep:
            self._latest[job.caller.agent.id] = _Latest(fingerprint, job.action.tool, clock.now() + SECONDS, outcome)
        return outcome


def _lasts(job: Job) -> bool:
    """A write with no arguments acts on whatever is current, such as the song, which may have changed by itself."""
    return job.decision.uses_protected_allowance or (job.decision.tier is Tier.WRITE and bool(job.given))
