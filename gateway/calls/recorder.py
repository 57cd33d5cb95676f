"""Lets the calls that end in one turn of the loop share a commit, which costs far more than a row."""

import asyncio
from contextlib import suppress

from gateway.store import Store
from gateway.store.audit import Entry


class Recorder:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._gathering: list[Entry] = []

    async def write(self, entry: Entry, alone: bool) -> None:
        """Returns once the entry is committed, and raises if it cannot be."""
        if alone or not await self._written_with_others(entry):
            self._store.audit.write(entry)

    async def _written_with_others(self, entry: Entry) -> bool:
        unwritten = self._gathering
        unwritten.append(entry)
        await asyncio.sleep(0)
        if unwritten is self._gathering:
            self._gathering = []
            # After a failure each call writes its own entry, so that one agent's cannot fail another's.
            with suppress(Exception):
                with self._store.db.together():
                    for each in unwritten:
                        self._store.audit.write(each)
                unwritten.clear()
        return not unwritten
