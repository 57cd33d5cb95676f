"""Serving a gateway on loopback."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import Any, Literal, cast

import uvicorn

from gateway.app import Gateway
from gateway.errors import OwnerError
from gateway.home import sole_server
from gateway.protocol.connections import Connection
from gateway.protocol.crowd import Crowd
from gateway.settings import Settings
from gateway.store import Store
from gateway.workers.mac import Mac

Kind = Literal["real", "demo"]

DATABASE_WAIT = 0.5
"""Seconds. Every call waits with the event loop, and a command's write takes a few milliseconds."""
DRAIN_SECONDS = 30
ACCEPTS_PER_TURN = 8
"""uvloop accepts one connection for each descriptor and turn of the loop, so in a flood everyone's would queue."""


class Server(uvicorn.Server):
    def __init__(self, gateway: Gateway, listener: socket.socket) -> None:
        config = uvicorn.Config(
            gateway.asgi,
            interface="asgi3",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,  # Sign-in links and authorization codes travel in URLs.
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        super().__init__(config)
        self._crowd = Crowd(cast(set[Connection], self.server_state.connections))
        config.http = cast(Any, partial(Connection, self._crowd))
        self.gateway = gateway
        self._listener = listener

    async def until_stopped(self) -> None:
        sweeping = asyncio.create_task(self._crowd.watch())
        try:
            await self.serve([self._listener, *(self._listener.dup() for _ in range(ACCEPTS_PER_TURN - 1))])
        finally:
            sweeping.cancel()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.gateway.changes.stop()
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: object) -> None:
        """uvicorn's own handler raises the signal again afterwards, which would cut the workers' shutdown short."""
        self.force_exit = self.should_exit
        self.should_exit = True


@asynccontextmanager
async def serving(
    settings: Settings, kind: Kind, mac: Callable[[], AbstractAsyncContextManager[Mac]]
) -> AsyncIterator[Server]:
    """A server that holds its state folder, its port and its workers, and is ready to be run."""
    with sole_server(settings.home), Store(settings.home, DATABASE_WAIT) as store, _listen(settings.port) as listener:
        _claim(store, settings, kind)
        settings = settings.model_copy(update={"port": listener.getsockname()[1]})
        async with mac() as workers:
            gateway = Gateway(settings, store, workers)
            async with gateway.running():
                yield Server(gateway, listener)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port), backlog=2048)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise OwnerError(f"Port {port} cannot be used: {reason}. Choose another with --port.") from None


def _claim(store: Store, settings: Settings, kind: Kind) -> None:
    """A token or an approval made for the simulated Mac must never work on the real one."""
    found = store.state.get("kind")
    if found is None:
        store.state.set("kind", kind)
    elif found != kind:
        raise OwnerError(
            f"{settings.home} holds {found} state, and the two never mix. Point MAC_GATEWAY_HOME elsewhere."
        )
