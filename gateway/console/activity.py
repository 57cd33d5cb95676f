"""The Activity page, and its exports."""

import asyncio
import sqlite3
from contextlib import suppress
from datetime import date
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from gateway.console.export import FORMATS, export
from gateway.console.site import HEADERS, Site
from gateway.console.timeline import events
from gateway.store import Store
from gateway.store.activity import KINDS, Filter

PAGE = 40
CHART_DAYS = 14
TALLY_SECONDS = 60


async def show(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    only = _filter(request)
    await tally(site.store)
    rows = site.store.activity.rows(only, _number(request, "before"), PAGE + 1)

    def query(**changes: object) -> str:
        chosen = {"agent": only.agent_id, "show": only.kind, "day": only.day} | changes
        return urlencode({name: value for name, value in chosen.items() if value})

    days = site.store.activity.days(only.agent_id, CHART_DAYS)
    shown = events(site, rows[:PAGE])
    return site.render(request, "activity.html", events=shown, more=len(rows) > PAGE, only=only, days=days, query=query)


async def download(request: Request) -> Response:
    site = Site.of(request)
    site.owner(request)
    if (ending := request.path_params["format"]) not in FORMATS:
        raise HTTPException(404)
    headers = HEADERS | {"Content-Disposition": f'attachment; filename="mac-gateway-activity.{ending}"'}
    form = FORMATS[ending]
    return StreamingResponse(export(site.store, _filter(request), form), headers=headers, media_type=form.media_type)


async def tally(store: Store) -> None:
    """Brings the counts up to date, a millisecond or two at a time."""
    while store.activity.tally():  # noqa: ASYNC110 (this gives way between batches, and waits for nothing)
        await asyncio.sleep(0)


async def keep_tallying(store: Store) -> None:
    """So that a page finds little left to count."""
    while True:
        await asyncio.sleep(TALLY_SECONDS)
        with suppress(sqlite3.Error):
            await tally(store)


def _filter(request: Request) -> Filter:
    kind, day = request.query_params.get("show") or None, request.query_params.get("day")
    if kind not in (None, "owner", *KINDS):
        raise HTTPException(400, f"`show` should be one of: {', '.join(KINDS)}, owner.")
    try:
        parsed = date.fromisoformat(day) if day else None
    except ValueError:
        parsed = date.min
    if parsed and not 1970 < parsed.year < 9999:
        raise HTTPException(400, "`day` should be a date such as 2027-06-30.")
    return Filter(_number(request, "agent"), kind, parsed)


def _number(request: Request, name: str) -> int | None:
    text = request.query_params.get(name)
    if text and not (text.isdecimal() and len(text) <= 18):
        raise HTTPException(400, f"`{name}` should be a number.")
    return int(text) if text else None


ROUTES = [Route("/activity", show), Route("/activity.{format}", download)]
