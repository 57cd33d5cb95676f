"""A route that exists only while `doctor` runs, and shows what a tunnel does to a request and to its answer."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

HOLD_SECONDS = 2.0


@dataclass
class Probe:
    silence: float
    path: str = field(default_factory=lambda: f"/healthz/{secrets.token_hex(16)}")
    headers: Headers | None = None
    """Those of the request, once it has arrived."""
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class Probes:
    def __init__(self) -> None:
        self._open: dict[str, Probe] = {}

    @contextmanager
    def open(self, silence: float = 0) -> Iterator[Probe]:
        probe = Probe(silence)
        self._open[probe.path] = probe
        try:
            yield probe
        finally:
            probe.ended.set()
            del self._open[probe.path]

    async def serve(self, request: Request) -> Response:
        """Says nothing for the probe's `silence`, sends one event, and holds the stream open for a while."""
        if (probe := self._open.get(request.url.path)) is None:
            raise HTTPException(404)
        probe.headers = request.headers
        await _until_ended(probe, probe.silence)

        async def events() -> AsyncIterator[str]:
            yield "data: probe\n\n"
            await _until_ended(probe, HOLD_SECONDS)
            probe.ended.set()

        return StreamingResponse(events(), media_type="text/event-stream", headers={"Cache-Control": "no-store"})


async def _until_ended(probe: Probe, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(probe.ended.wait(), seconds)
