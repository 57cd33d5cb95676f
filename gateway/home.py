"""The state folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gateway.errors import OwnerError

REAL = "~/.mac-gateway"
DEMO = "~/.mac-gateway-demo"


def state_folder(default: str = REAL) -> Path:
    return Path(os.environ.get("MAC_GATEWAY_HOME") or default).expanduser().absolute()


def make_private(home: Path) -> None:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        home.chmod(0o700)
    except OSError as error:
        raise OwnerError(f"{home} cannot be used as the state folder: {error.strerror}.") from None


@contextmanager
def sole_server(home: Path) -> Iterator[None]:
    """Holds the state folder for one server. The system lets go of it however that process ends."""
    make_private(home)
    with (home / "server.lock").open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OwnerError(f"A gateway is already running on {home}.") from None
        yield


def server_is_running(home: Path) -> bool:
    make_private(home)
    try:
        with sole_server(home):
            return False
    except OwnerError:
        return True
