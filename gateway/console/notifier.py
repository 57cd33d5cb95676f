"""Telling the owner that requests are waiting, on their devices and on the Mac. No call ever waits for this."""

import asyncio
import logging
from contextlib import suppress

from gateway.calls.approvals import DECIDE_SECONDS
from gateway.checks import NOBODY
from gateway.console.push import Message
from gateway.console.site import Site
from gateway.errors import CallError
from gateway.store.approvals import Approval

logger = logging.getLogger(__name__)

LULL_SECONDS = 1.0
"""A burst has ended once no request has come for this long."""
MAX_LULLS = 8
QUIET_SECONDS = 30
"""While an announced request is undecided, the next notification waits this long."""


class Notifier:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._asked = asyncio.Event()

    def tell(self, approval: Approval) -> None:
        self._asked.set()

    async def watch(self) -> None:
        announced: set[str] = set()
        while True:
            await self._asked.wait()
            for _ in range(MAX_LULLS):
                self._asked.clear()
                await asyncio.sleep(LULL_SECONDS)
                if not self._asked.is_set():
                    break
            try:
                announced = await self._announce(announced)
            except Exception:
                logger.exception("The owner could not be notified")

    async def _announce(self, before: set[str]) -> set[str]:
        site, waiting = self._site, self._site.store.activity.waiting()
        announced = set(waiting)
        if announced <= before:
            return announced
        if len(waiting) == 1:
            path, body = (
                f"/approvals/{waiting[0]}",
                f"{site.store.approvals.require(waiting[0]).agent} is waiting for you.",
            )
        else:
            path, body = "/", f"{len(waiting)} requests are waiting for you."

        def message_for(origin: str) -> Message:
            # A subscription may outlive the address at which it was made.
            url = (origin if origin in site.origins else site.settings.url) + path
            return {"title": "Approval needed", "body": body, "url": url}

        await asyncio.gather(site.push.send(message_for, DECIDE_SECONDS), self._on_the_mac(message_for(self._origin())))
        await site.changes.until(lambda: announced.isdisjoint(site.store.activity.waiting()), QUIET_SECONDS)
        return announced

    def _origin(self) -> str:
        """Localhost needs no tunnel, but is no use if the owner's passkeys are all for the public name."""
        hosts = {passkey.host for passkey in self._site.store.passkeys.all()}
        return self._site.settings.url if hosts and "localhost" not in hosts else self._site.settings.local_url

    async def _on_the_mac(self, message: Message) -> None:
        # The Status page says when Hammerspoon is not there.
        with suppress(CallError):
            await self._site.mac.hammerspoon.request(NOBODY, "owner.notify", {**message, "seconds": DECIDE_SECONDS}, 5)
