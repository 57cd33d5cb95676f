"""Reads apps' SQLite stores, and does other blocking file work, off the event loop."""

import asyncio
import errno
import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

from gateway.errors import CallError, LostInFlight
from gateway.workers.shares import Shares

_GRANT = (
    "The owner can turn on Full Disk Access for the program that runs the gateway, in System Settings > "
    "Privacy & Security, and then restart the gateway."
)


class Databases:
    def __init__(self) -> None:
        # Apart, so that file work stuck behind a permission prompt leaves the stores readable.
        self._stores = Shares("the database reader", slots=16, each=3)
        self._files = Shares("the file worker", slots=32, each=4)
        self._running: set[threading.Event] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for stop in self._running:
            stop.set()

    async def read[T](self, agent: int, path: Path, reader: Callable[[sqlite3.Connection], T], deadline: float) -> T:
        """Calls `reader` in a thread, on one read-only snapshot whose rows have names.

        The connection closes afterwards, so `reader` returns data, not a cursor.
        """
        stop = threading.Event()

        def work() -> T:
            try:
                with closing(connect(path, min(deadline / 2, 5))) as connection:
                    connection.set_progress_handler(stop.is_set, 100_000)
                    return reader(connection)
            except sqlite3.Error as error:
                raise _store_error(path, error) from error

        self._running.add(stop)
        try:
            return await _in_thread(self._stores, agent, work, deadline)
        except TimeoutError:
            message = f"Reading {path.name} took more than {deadline:g} seconds."
            raise CallError("timeout", message, "Narrow the request, for instance by date.") from None
        finally:
            stop.set()
            self._running.discard(stop)

    async def files[T](self, agent: int, work: Callable[[], T], deadline: float) -> T:
        """Calls `work` in a thread. It cannot be interrupted, and may still finish after the deadline."""
        try:
            return await _in_thread(self._files, agent, work, deadline)
        except TimeoutError:
            message = f"The disk gave no answer in {deadline:g} seconds. macOS may be asking the owner for permission."
            raise LostInFlight("timeout", message) from None


def matching(folder: Path, pattern: str) -> list[Path]:
    """A folder's entries that match, sorted, and at least one. `Path.glob` would show a refusal as no matches."""
    if found := sorted(path for path in folder.iterdir() if fnmatchcase(path.name, pattern)):
        return found
    raise FileNotFoundError(errno.ENOENT, "No match", str(folder / pattern))


def connect(path: Path, wait: float, factory: type[sqlite3.Connection] = sqlite3.Connection) -> sqlite3.Connection:
    # Not `immutable`, which would miss the rows that are still in the write-ahead log.
    uri = f"{path.absolute().as_uri()}?mode=ro"
    connection = sqlite3.connect(uri, timeout=wait, uri=True, isolation_level=None, factory=factory)
    connection.row_factory = sqlite3.Row
    # One damaged text must not make a whole list unreadable.
    connection.text_factory = lambda data: data.decode(errors="replace")
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    connection.execute("BEGIN")
    return connection


async def _in_thread[T](shares: Shares, agent: int, work: Callable[[], T], deadline: float) -> T:
    """The slot is held until the thread really ends, which bounds the threads that a prompt can trap."""
    loop = asyncio.get_running_loop()
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            if outcome.set_running_or_notify_cancel():
                outcome.set_result(work())
        except OSError as error:
            outcome.set_exception(_file_error(error))
        except StopIteration as error:  # which an asyncio future cannot carry
            outcome.set_exception(RuntimeError(repr(error)))
        except Exception as error:
            outcome.set_exception(error)
        finally:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(shares.release, agent)

    await shares.take(agent, deadline)
    try:
        # A daemon, since an executor's threads are joined at exit and a trapped one would keep the gateway alive.
        threading.Thread(target=run, daemon=True).start()
    except RuntimeError:
        shares.release(agent)
        raise
    async with asyncio.timeout(deadline):
        return await asyncio.wrap_future(outcome)


def _file_error(error: OSError) -> CallError:
    where = str(error.filename or "")
    if error.errno == errno.EACCES:
        message, hint = "The file's permissions keep the gateway out.", "The owner can change them in Get Info."
        return CallError("permission_needed", message, f"{hint} If they look right: {_GRANT}", private=where)
    if isinstance(error, PermissionError):
        message = "macOS refused access to a file: the gateway lacks Full Disk Access, or the file is locked."
        return CallError("permission_needed", message, _GRANT, private=where)
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        hint = "The app may never have been set up on this Mac, or has not downloaded this yet."
        return CallError("unavailable", "A file that this needs is not on the Mac.", hint, private=where)
    return CallError("failed", f"The disk reported: {error.strerror or 'an error'}.", "Ask the owner.", private=where)


def _store_error(path: Path, error: sqlite3.Error) -> CallError:
    said = str(error)
    if said.startswith(("unable to open", "authorization denied", "access permission denied")):
        # Only stat: closing a file of our own would drop the locks that other readers hold on it.
        try:
            path.stat()
        except FileNotFoundError, NotADirectoryError:
            return CallError("unavailable", f"{path.name} is not on this Mac.", "The owner can open its app once.")
        except PermissionError:
            pass
        return CallError("permission_needed", f"Reading {path.name} needs Full Disk Access.", _GRANT)
    if said.startswith(("no such table", "no such column")):
        message = f"{path.name} is not laid out as the gateway expects ({said})."
        return CallError("unsupported", message, "The owner can update mac-gateway, or report this macOS version.")
    if "is locked" in said:
        return CallError("unavailable", f"{path.name} is locked by its app.", "Try again shortly.")
    name = getattr(error, "sqlite_errorname", type(error).__name__)
    return CallError("failed", f"{path.name} could not be read ({name}).", "Try again, or ask the owner.", private=said)
