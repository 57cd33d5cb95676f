"""Each agent's own drafts, in a private file in the state folder."""

import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson

from gateway import clock
from gateway.errors import CallError
from gateway.tools.call import Call

MAX_DRAFTS = 50
MAX_TEXT = 25_000

_lock = threading.Lock()


class Drafts:
    """A number is never used twice, so it cannot come to mean another draft."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._path = call.settings.home / "x-drafts" / f"{call.agent.id}.json"

    async def all(self) -> list[dict[str, Any]]:
        return await self._call.files(lambda: list(self._read()["drafts"]))

    async def text(self, num: int) -> str:
        for draft in await self.all():
            if draft["num"] == num:
                return str(draft["text"])
        raise CallError("not_found", f"You have no draft {num}.", "See list_drafts.")

    async def add(self, text: str) -> int:
        def change(kept: dict[str, Any]) -> int:
            if same := [draft["num"] for draft in kept["drafts"] if draft["text"] == text]:
                return int(same[0])
            if len(kept["drafts"]) >= MAX_DRAFTS:
                raise CallError("conflict", f"You already have {MAX_DRAFTS} drafts.", "Post or delete one first.")
            kept["last"] += 1
            kept["drafts"].append({"num": kept["last"], "text": text, "saved": clock.iso(clock.now())})
            return int(kept["last"])

        if len(text) > MAX_TEXT:
            raise CallError("failed", f"A draft holds at most {MAX_TEXT:,} characters.", "The text must be shortened.")
        return await self._edit(change)

    async def remove(self, num: int) -> None:
        await self._edit(lambda kept: kept.update(drafts=[each for each in kept["drafts"] if each["num"] != num]))

    async def _edit[T](self, change: Callable[[dict[str, Any]], T]) -> T:
        def work() -> T:
            with _lock:
                kept = self._read()
                result = change(kept)
                self._path.parent.mkdir(mode=0o700, exist_ok=True)
                with tempfile.NamedTemporaryFile(dir=self._path.parent, delete=False) as file:
                    file.write(orjson.dumps(kept))
                Path(file.name).replace(self._path)
                return result

        return await self._call.files(work)

    def _read(self) -> Any:
        try:
            return orjson.loads(self._path.read_bytes())
        except FileNotFoundError:
            return {"last": 0, "drafts": []}
        except orjson.JSONDecodeError:
            hint = f"Ask the owner to mend or remove x-drafts/{self._path.name} in the gateway's state folder."
            raise CallError("failed", "The file of drafts is damaged.", hint) from None
