"""The owner's undos, which go on whether or not a browser waits for them."""

import asyncio
import logging
from dataclasses import dataclass, field

from gateway.calls.for_owner import ForOwner
from gateway.credentials import new_id
from gateway.store.changes import Changes
from gateway.store.undo import Undoable

logger = logging.getLogger(__name__)

KEPT = 20
"""How many finished runs can still be looked at. The audit log has the rest."""


@dataclass(slots=True)
class Run:
    id: str
    changes: list[Undoable]
    problems: list[str | None] = field(default_factory=list)
    """For each change that has been tried so far, why it was not undone."""
    task: asyncio.Task[None] = field(init=False)


class Undoing:
    def __init__(self, owner: ForOwner, changes: Changes) -> None:
        self.runs: dict[str, Run] = {}
        self._owner = owner
        self._changes = changes

    def start(self, changes: list[Undoable]) -> Run:
        for old in [run for run in self.runs.values() if run.task.done()][:-KEPT]:
            del self.runs[old.id]
        run = Run(new_id("undo"), changes)
        run.task, self.runs[run.id] = asyncio.create_task(self._work_through(run)), run
        return run

    async def drain(self) -> None:
        await asyncio.gather(*(run.task for run in self.runs.values()))

    async def _work_through(self, run: Run) -> None:
        for change in run.changes:
            run.problems.append("The gateway stopped first." if self._changes.stopping else await self._undo(change))
            await asyncio.sleep(0)

    async def _undo(self, change: Undoable) -> str | None:
        try:
            results = await self._owner.undo([change.id])
        except Exception:
            logger.exception("Undoing %s broke off", change.id)
            return "The gateway met a fault, which its log describes. Check whether it took effect."
        if not results:
            return "It is no longer kept."
        return None if results[0]["problem"] is None else str(results[0]["problem"])
