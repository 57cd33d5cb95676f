"""The gateway's launchd job: installing it, and waiting until it answers."""

import http.client
from contextlib import closing

from gateway.errors import OwnerError
from gateway.home import server_is_running
from gateway.install import launchd, runtime
from gateway.install.steps import Steps, wait_for
from gateway.logs import errors_file
from gateway.settings import Settings
from gateway.store import Store

START_SECONDS = 30


def refuse_rival(settings: Settings) -> None:
    if settings.home.exists() and not launchd.GATEWAY.loaded() and server_is_running(settings.home):
        raise OwnerError("`mac-gateway serve` is running by hand. Stop it, so that launchd can run the gateway.")


def is_stale(settings: Settings) -> bool:
    """Whether the settings have changed since the gateway last started."""
    if not (settings.home / "gateway.db").exists():
        return False
    with Store(settings.home) as store:
        return store.state.get("settings") not in (None, settings.fingerprint)


def install(steps: Steps, settings: Settings, restart: bool) -> None:
    home = settings.home
    if not steps.dry:
        errors_file(home).parent.mkdir(mode=0o700, exist_ok=True)
    launchd.GATEWAY.install(steps, restart=restart, python=runtime.python(home), home=home, errors=errors_file(home))


def restart(settings: Settings) -> None:
    launchd.GATEWAY.restart()
    wait_until_ready(settings)


def wait_until_ready(settings: Settings) -> None:
    errors = errors_file(settings.home)

    def ready() -> bool:
        # The lock is tried last: holding it for an instant would turn away a gateway that is just starting.
        return _answers(settings.port) and server_is_running(settings.home)

    if not wait_for(ready, START_SECONDS):
        said = errors.read_text(errors="replace").strip().splitlines()[-1:] if errors.exists() else []
        raise OwnerError(" ".join([f"The service did not start. See {errors}.", *said]))


def _answers(port: int) -> bool:
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=2)) as connection:
        try:
            connection.request("GET", "/healthz")
            return connection.getresponse().read(3) == b"ok"
        except OSError, http.client.HTTPException:
            return False
