"""Sliding one-minute allowances for each agent. The audit log is their record, so they outlast a restart."""

import math
from collections import deque
from enum import IntEnum

from gateway import clock
from gateway.agents import Agent
from gateway.errors import CallError
from gateway.settings import RateLimit
from gateway.store.audit import AuditLog, Entry

WINDOW = 60
OWN_PER_MINUTE = 120


class Allowance(IntEnum):
    """The values are the bits of an audit row's `charged`."""

    CALLS = 1
    PROTECTED = 2
    GATEWAY = 4


_NOUNS = {
    Allowance.CALLS: "calls",
    Allowance.PROTECTED: "protected requests",
    Allowance.GATEWAY: "calls of the gateway tool",
}


class Limits:
    def __init__(self, audit: AuditLog, defaults: RateLimit) -> None:
        self._audit = audit
        self._defaults = defaults
        self._used: dict[tuple[int, Allowance], deque[float]] = {}

    def charge(self, agent: Agent, allowance: Allowance, *entries: Entry) -> None:
        """Draws one from the allowance for each entry, or refuses them all."""
        used = self.require(agent, allowance, len(entries))
        for entry in entries:
            used.append(clock.now())
            entry.charged |= allowance

    def require(self, agent: Agent, allowance: Allowance, count: int = 1) -> deque[float]:
        now, limit = clock.now(), self._limit(agent, allowance)
        used = self._window(agent, allowance, now)
        if len(used) + count <= limit:
            return used
        possible = count <= limit
        wait = min(WINDOW, math.ceil(used[count - limit - 1] + WINDOW - now)) if possible else WINDOW
        hint = f"Try again in {wait} seconds." if possible else "Ask the owner to raise the limit."
        raise CallError(
            "rate_limited", f"This agent may make {limit} {_NOUNS[allowance]} a minute.", hint, retry_after=wait
        )

    def report(self, agent: Agent) -> dict[str, dict[str, int]]:
        report = {}
        for allowance in Allowance:
            limit, used = self._limit(agent, allowance), len(self._window(agent, allowance, clock.now()))
            report[allowance.name.lower()] = {"per_minute": limit, "used": used, "remaining": max(limit - used, 0)}
        return report

    def _limit(self, agent: Agent, allowance: Allowance) -> int:
        if allowance is Allowance.CALLS:
            return agent.grant.calls_per_minute or self._defaults.global_per_min
        if allowance is Allowance.PROTECTED:
            own = agent.grant.protected_per_minute
            return self._defaults.protected_per_min if own is None else own
        return max(OWN_PER_MINUTE, self._limit(agent, Allowance.CALLS))

    def _window(self, agent: Agent, allowance: Allowance, now: float) -> deque[float]:
        used = self._used.get((agent.id, allowance))
        if used is None:
            used = self._used[agent.id, allowance] = deque(self._audit.charges(agent.id, allowance, now - WINDOW))
        while used and used[0] <= now - WINDOW:
            used.popleft()
        return used
