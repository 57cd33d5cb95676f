"""A private unix socket, at a path that Hammerspoon can connect to."""

import os
import re
import socket
import tempfile
from contextlib import suppress
from pathlib import Path

_PREFIX = "mac-gateway-"
_NAME = "hs.sock"


def listen(path: Path) -> socket.socket:
    """Listens at `path`. Where that cannot name a socket, it becomes a link to one in a private folder."""
    remove(path)
    target = path.resolve()
    if not _usable(target):
        temporary = Path(tempfile.gettempdir()).resolve()
        parent = temporary if _usable(temporary / f"{_PREFIX}12345678" / _NAME) else Path("/tmp")
        path.parent.stat()
        target = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent)) / _NAME
        path.symlink_to(target)
    listener = socket.socket(socket.AF_UNIX)
    # Only the umask sets a socket's mode at its creation on macOS.
    umask = os.umask(0o177)
    try:
        listener.bind(str(target))
    except OSError:
        listener.close()
        raise
    finally:
        os.umask(umask)
    return listener


def remove(path: Path) -> None:
    """Removes what `listen` made, in this process or in one that was killed."""
    if path.is_symlink():
        target = path.readlink()
        if target.name == _NAME and target.parent.name.startswith(_PREFIX):
            with suppress(OSError):
                target.unlink(missing_ok=True)
                target.parent.rmdir()
    path.unlink(missing_ok=True)


def _usable(path: Path) -> bool:
    """Hammerspoon parses the path as a URL, and macOS cuts it at 104 bytes."""
    return re.fullmatch(r"[A-Za-z0-9/._-]{1,100}", str(path)) is not None
