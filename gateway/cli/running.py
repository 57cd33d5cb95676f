"""Running a server in the foreground, and `serve` itself."""

import gc
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager

import uvloop

from gateway.app import Gateway
from gateway.cli.common import Options
from gateway.home import state_folder
from gateway.logs import rotate_errors, start_logging
from gateway.server import Kind, serving
from gateway.settings import Settings, load_settings
from gateway.workers.mac import Mac, this_mac


def run(
    settings: Settings,
    kind: Kind,
    mac: Callable[[], AbstractAsyncContextManager[Mac]],
    greet: Callable[[Gateway], Awaitable[None]],
) -> None:
    start_logging(settings.home)

    async def main() -> None:
        async with serving(settings, kind, mac) as server:
            for name in server.gateway.calls.policy.never_freed:
                print(f"`unprotected` has no effect on {name}, which never runs without approval.")
            await greet(server.gateway)
            # What start-up built lives for good, and scanning it again would be most of the tail latency.
            gc.freeze()
            gc.enable()
            await server.until_stopped()

    uvloop.run(main())


def run_real(options: Options) -> None:
    # Before the settings are read: launchd starts a gateway with broken settings again and again.
    rotate_errors(state_folder())
    settings = load_settings(port=options.port, public_url=options.public_url)
    run(settings, "real", this_mac(settings.home).running, _greet)


async def _greet(gateway: Gateway) -> None:
    settings = gateway.settings
    lines = [
        f"mac-gateway is listening on {settings.local_url}",
        f"  Agents:   {settings.url}/mcp",
        f"  Console:  {settings.local_url}/  (sign in with `mac-gateway open`)",
    ]
    for name, health in gateway.mac.health().items():
        if health.state == "unavailable":
            lines += ["", f"The {name} worker is not available yet. {health.detail}", health.fix]
    print(*lines, sep="\n", flush=True)
