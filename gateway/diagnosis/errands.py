"""What `setup`, `doctor` and `selftest` ask of the running service, whose process holds macOS's permissions."""

import asyncio
from collections.abc import Awaitable, Callable

from gateway.calls.path import Calls
from gateway.checks import GROUPS, NOBODY, Check, Subject
from gateway.diagnosis.probe import Probes
from gateway.diagnosis.uses import load_uses
from gateway.errors import CallError
from gateway.workers.applescript import application
lazy from gateway.diagnosis.edge import walk
lazy from gateway.diagnosis.trial import Trial


class Diagnosis:
    def __init__(self, subject: Subject, calls: Calls) -> None:
        self._subject = subject
        self._calls = calls
        self.probes = Probes()
        self.errands: dict[str, Callable[..., Awaitable[object]]] = {
            "checks": self._checks,
            "automation": self._automation,
            "selftest": self._selftest,
        }

    async def _checks(self, groups: list[str], silence: float = 0) -> dict[str, list[Check]]:
        every = GROUPS | {"Tunnel": lambda subject: walk(subject, self.probes, silence)}
        return dict(zip(groups, await asyncio.gather(*(every[name](self._subject) for name in groups)), strict=True))

    async def _automation(self, app: str, seconds: float) -> Check:
        """Opens an app and asks its name, so that macOS asks the owner."""
        event = application(app, load_uses()["apps"][app]["bundle_id"]).get("name")
        try:
            await self._subject.mac.applescript.send(NOBODY, event, seconds)
        except CallError as error:
            if error.code != "permission_needed":
                return Check(app, "unknown", error.message)
            return Check(app, "fault", error.message, "Allow it in System Settings > Privacy & Security > Automation.")
        return Check(app, "ok", "The gateway can control it.")

    async def _selftest(self, writes: bool, tools: list[str]) -> object:
        return await Trial(self._subject, self._calls).run(writes, tools)
