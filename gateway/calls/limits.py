"""Sliding one-minute allowances for each agent. The audit log is their record, so they outlast a restart."""

import math
from collections import deque
from collections.abc import Iterable
from enum import IntEnum

from gateway import clock
from gateway.agents import Agent
from gateway.errors import CallError
from gateway.settings import RateLimit
from gateway.store.audit import AuditLog, Entry

WINDOW = 60
OWN_PER_MINUTE = 120
_TICKS = 100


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


class _Window:
    """The last minute's use, in hundredths of a second, so that its size does not depend on the limit."""

    def __init__(self, moments: Iterable[float]) -> None:
        self.used = 0
        self._ticks: deque[list[int]] = deque()
        for moment in moments:
            self.add(moment, 1)

    def add(self, moment: float, count: int) -> None:
        tick = math.ceil(moment * _TICKS)
        if self._ticks and self._ticks[-1][0] >= tick:
            self._ticks[-1][1] += count
        else:
            self._ticks.append([tick, count])
        self.used += count

    def slide(self, now: float) -> None:
        if self._ticks and (ahead := self._ticks[-1][0] - math.ceil(now * _TICKS)) > 0:
            # The clock was set back, which must not lock the agent out until it has caught up.
            self._ticks = deque([tick - ahead, used] for tick, used in self._ticks)
        while self._ticks and self._ticks[0][0] <= (now - WINDOW) * _TICKS:
            self.used -= self._ticks.popleft()[1]

    def seconds_to_free(self, count: int, now: float) -> int:
        for tick, used in self._ticks:
            if (count := count - used) <= 0:
                return min(WINDOW, math.ceil(tick / _TICKS + WINDOW - now))
        return WINDOW


class Limits:
    def __init__(self, audit: AuditLog, defaults: RateLimit) -> None:
        self._audit = audit
        self._defaults = defaults
        self._used: dict[tuple[int, Allowance], _Window] = {}

    def charge(self, agent: Agent, allowance: Allowance, *entries: Entry) -> None:
        """Draws one from the allowance for each entry, or refuses them all."""
        self.require(agent, allowance, len(entries))
        self._used[agent.id, allowance].add(clock.now(), len(entries))
        for entry in entries:
            entry.charged |= allowance

    def require(self, agent: Agent, allowance: Allowance, count: int = 1) -> None:
        now, limit = clock.now(), self._limit(agent, allowance)
        window = self._window(agent, allowance, now)
        if (excess := window.used + count - limit) > 0:
            wait = window.seconds_to_free(excess, now)
            hint = f"Try again in {wait} seconds." if count <= limit else "Ask the owner to raise the limit."
            message = f"This agent may make {limit} {_NOUNS[allowance]} a minute."
            raise CallError("rate_limited", message, hint, retry_after=wait)

    def report(self, agent: Agent) -> dict[str, dict[str, int]]:
        report = {}
        for allowance in Allowance:
            limit, used = self._limit(agent, allowance), self._window(agent, allowance, clock.now()).used
            report[allowance.name.lower()] = {"per_minute": limit, "used": used, "remaining": max(limit - used, 0)}
        return report

    def _limit(self, agent: Agent, allowance: Allowance) -> int:
        if allowance is Allowance.CALLS:
            return agent.grant.calls_per_minute or self._defaults.global_per_min
        if allowance is Allowance.PROTECTED:
            own = agent.grant.protected_per_minute
            return self._defaults.protected_per_min if own is None else own
        return max(OWN_PER_MINUTE, self._limit(agent, Allowance.CALLS))

    def _window(self, agent: Agent, allowance: Allowance, now: float) -> _Window:
        window = self._used.get((agent.id, allowance))
        if window is None:
            window = self._used[agent.id, allowance] = _Window(self._audit.charges(agent.id, allowance, now - WINDOW))
        window.slide(now)
        return window
