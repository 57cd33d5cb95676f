"""Running a server in the foreground, and `serve` itself."""

import gc
import logging
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager

import uvloop

from gateway.app import Gateway
from gateway.cli.common import Options
from gateway.credentials import redact
from gateway.server import Kind, serving
from gateway.settings import Settings, load_settings
from gateway.text import for_terminal
from gateway.workers.mac import Mac, this_mac


class _SafeFormatter(logging.Formatter):
    """No secret reaches the log, and no text in a record can pass for another record."""

    def format(self, record: logging.LogRecord) -> str:
        text = redact(for_terminal(super().format(record)).encode()).decode().replace("\n", "\n    ")
        return text if len(text) <= 8000 else f"{text[:4000]}…{text[-4000:]}"


class _Sparing(logging.Filter):
    """Whatever callers provoke, no line of code logs more than ten times an hour."""

    def __init__(self) -> None:
        self._counts: dict[tuple[str, int], tuple[int, int]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        place, hour = (record.pathname, record.lineno), int(record.created // 3600)
        counted_in, count = self._counts.get(place, (hour, 0))
        count = count + 1 if counted_in == hour else 1
        self._counts[place] = hour, count
        if count == 10:
            record.msg, record.args = f"{record.getMessage()} (No more of these are logged this hour.)", None
        return count <= 10


def run(
    settings: Settings,
    kind: Kind,
    mac: Callable[[], AbstractAsyncContextManager[Mac]],
    greet: Callable[[Gateway], Awaitable[None]],
) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_SafeFormatter("%(asctime)s %(levelname)s %(message)s"))
    handler.addFilter(_Sparing())
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # It remarks on strangers' malformed forms.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])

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
