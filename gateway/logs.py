"""The server's logs, which rotate and hold no secrets."""

import logging
import os
import shutil
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from gateway.credentials import redact
from gateway.text import for_terminal

MAX_BYTES = 1_000_000
KEPT = 3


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


def errors_file(home: Path) -> Path:
    """Where launchd puts the service's standard error: why it did not start, and its workers' last words."""
    return home / "logs/errors.log"


def rotate_errors(home: Path) -> None:
    """launchd holds the file open for appending, so it is copied and emptied rather than moved."""
    path = errors_file(home)
    with suppress(OSError):
        if path.stat().st_size > MAX_BYTES:
            shutil.copy(path, path.with_suffix(".log.1"))
            os.truncate(path, 0)


def start_logging(home: Path) -> None:
    """To the terminal or, under launchd, to a file that rotates."""
    errors = errors_file(home)
    handler: logging.Handler = logging.StreamHandler()
    with suppress(OSError):
        if os.path.samestat(os.fstat(2), errors.stat()):
            handler = RotatingFileHandler(errors.with_name("gateway.log"), "a", MAX_BYTES, KEPT, encoding="utf-8")
    handler.setFormatter(_SafeFormatter("%(asctime)s %(levelname)s %(message)s"))
    handler.addFilter(_Sparing())
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # It remarks on strangers' malformed forms.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
