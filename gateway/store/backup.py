"""A copy of the database as it was at one moment, made while the server goes on writing."""

import os
import tempfile
from pathlib import Path

from gateway.errors import OwnerError
from gateway.store import Store
from gateway.store.deadlines import MARK


def back_up(store: Store, path: Path) -> None:
    try:
        path.touch(mode=0o600, exist_ok=False)
    except FileExistsError:
        raise OwnerError(f"{path} already exists, and a backup never overwrites. Choose another name.") from None
    except OSError as error:
        raise OwnerError(f"{path} cannot be created: {error.strerror}.") from None
    try:
        # Made beside it, so that a backup that breaks off never looks like a whole one.
        with tempfile.TemporaryDirectory(prefix=".mac-gateway-", dir=path.parent) as folder:
            _copy(store, Path(folder)).replace(path)
    except BaseException as error:
        path.unlink()
        if isinstance(error, OSError):
            raise OwnerError(f"{path} cannot be written: {error.strerror}.") from None
        raise


def _copy(store: Store, folder: Path) -> Path:
    draft = folder / "gateway.db"
    draft.touch(mode=0o600)
    store.db.execute("VACUUM INTO ?", (str(draft),))
    with Store(folder) as copy:
        # These may run after the backup, and must not run again after a restore.
        for approval in copy.approvals.open():
            copy.approvals.withdraw(approval, "cancelled", "It was still open when this backup was made.")
        # Another Mac's uptime says nothing about how much time has passed.
        copy.db.execute("DELETE FROM state WHERE key = ?", (MARK,))
        copy.db.execute("PRAGMA journal_mode = DELETE")
    with draft.open("rb") as file:
        os.fsync(file)
    return draft
