"""Wiring: one gateway from its settings, its store and a Mac."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from gateway import clock
from gateway.agents import Agent, Grant, Place, with_places
from gateway.calls.errands import run_errands
from gateway.calls.for_owner import ForOwner
from gateway.calls.path import Calls
from gateway.calls.places import limit_warnings
from gateway.checks import Subject
from gateway.console import routes as console_routes
from gateway.console.activity import keep_tallying
from gateway.console.notifier import Notifier
from gateway.console.presence import Presence
from gateway.console.site import ERROR_PAGES, Site
from gateway.diagnosis.errands import Diagnosis
from gateway.oauth import routes as oauth_routes
from gateway.protocol.endpoint import Endpoint
from gateway.protocol.front import Front
from gateway.settings import Settings
from gateway.store import Store
from gateway.store.audit import OWNER
from gateway.store.changes import Changes
from gateway.store.deadlines import Deadlines
from gateway.tools.call import Call
from gateway.tools.registry import declared_tools
from gateway.workers.mac import Mac

logger = logging.getLogger(__name__)

DAY = 86400
RESTART_SECONDS = 1
MAX_FORM = 64 * 1024


class Gateway:
    def __init__(self, settings: Settings, store: Store, mac: Mac) -> None:
        self.settings = settings
        self.store = store
        self.mac = mac
        self.deadlines = Deadlines(store.db, store.audit, self._void_challenges)
        self.changes = Changes(store.db, self.deadlines.check)
        self.calls = Calls(declared_tools(), store, self.changes, mac, settings)
        self.for_owner = ForOwner(self.calls, store)
        diagnosis = Diagnosis(Subject(settings, store, mac), self.calls)
        self.errands: dict[str, Callable[..., Awaitable[object]]] = {
            "explain": self.for_owner.explain,
            "undo": self.for_owner.undo,
            "limits": self._check_limits,
            **diagnosis.errands,
        }
        self.endpoint = Endpoint(self.calls, store, self.changes, settings)
        self.site = Site(settings, store, self.changes, self.calls, mac)
        self.notifier = Notifier(self.site)
        self.calls.approvals.on_request.append(self.notifier.tell)
        health = Route("/healthz", _healthz), Route("/healthz/{key}", diagnosis.probes.serve)
        routes = [*health, *oauth_routes(), *console_routes()]
        self.pages = Starlette(routes=routes, exception_handlers=ERROR_PAGES, max_body_size=MAX_FORM)
        self.pages.state.site = self.site
        self.pages.router.redirect_slashes = False  # Starlette would build that redirect from the Host header.
        self.asgi = Front(settings, self.endpoint, self.pages, self.deadlines.check)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """On leaving, approved requests that are under way are seen to their end."""
        self.deadlines.check()
        self.store.approvals.close_interrupted()
        self.store.audit.close_interrupted()
        with self.store.db.transaction():
            self.store.state.set("local_url", self.settings.local_url)
            self.store.state.set("url", self.settings.url)
            self.store.state.set("settings", self.settings.fingerprint)
            self.store.state.set("mac_home", str(self.mac.home))
        jobs = self.changes.watch, self.calls.approvals.watch, self.endpoint.lines.watch, self._errands, self._forget
        more = self.notifier.watch, partial(keep_tallying, self.store), self.deadlines.watch, self.calls.bursts.watch
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(_keep_running(job)) for job in (*jobs, *more)]
            try:
                yield
            finally:
                self.changes.stop()
                await self.calls.approvals.drain()
                await self.site.undoing.drain()
                for task in tasks:
                    task.cancel()

    def _void_challenges(self) -> None:
        """Their deadlines are sealed inside them, and cannot be moved."""
        self.site.presence = Presence(self.store.passkeys)

    async def _check_limits(self, typed: dict[Place, list[str]]) -> list[str]:
        grant = Grant(frozenset(), places=with_places({}, typed))
        return await limit_warnings(Call(Agent(0, OWNER, grant, "active", 0), self.mac, self.settings))

    async def _errands(self) -> None:
        await run_errands(self.store, self.changes, self.errands)

    async def _forget(self) -> None:
        """Drops expired tokens, results after a day, and the rest of the record after `audit_days`."""
        while True:
            before = clock.now() - self.settings.audit_days * DAY
            try:
                self.store.approvals.forget(results_before=clock.now() - DAY, requests_before=before)
                for expiring in (self.store.clients, self.store.pairings, self.store.connections, self.store.undo):
                    expiring.forget()
                self.store.activity.forget(before)
                more = self.store.audit.forget(before, most=500)
            except sqlite3.Error as error:
                logger.error("Old records could not be removed: %s", error)
                more = 0
            await asyncio.sleep(0.02 if more else 600)


async def _keep_running(job: Callable[[], Awaitable[None]]) -> None:
    """A fault in one background job must not end the server, or leave that job undone."""
    while True:
        try:
            return await job()
        except Exception:
            logger.exception("A background job broke, and is started again")
            await asyncio.sleep(RESTART_SECONDS)


async def _healthz(request: Request) -> Response:
    return PlainTextResponse("ok")
