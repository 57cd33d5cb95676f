"""Moving and copying checked items. Neither follows a link, and neither overwrites."""

import errno
import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR, S_ISLNK, S_ISREG

from gateway.errors import CallError
from gateway.tools.paths.items import Destination, Item, changed, taken
from gateway.tools.paths.names import alike
from gateway.tools.paths.native import copy_attributes, rename_exclusively


def move(item: Item, to: Destination) -> None:
    """Moves or renames on one volume."""
    with item.opened(item.path.parent) as old, to.opened(to.path.parent) as new:
        if not os.path.samestat(os.stat(item.path.name, dir_fd=old, follow_symlinks=False), item.stat):
            raise changed()
        itself = item.path.name if item.path.parent == to.path.parent else None
        if any(name != itself for name in alike(to.path.name, os.listdir(new))):  # noqa: PTH208
            raise taken()
        _rename(old, item.path.name, new, to.path.name)


def copy(item: Item, to: Destination) -> None:
    """The copy is built under a hidden name, so that it appears whole or not at all."""
    draft = f".mac-gateway-{secrets.token_hex(8)}"
    with to.still_free() as folder:
        try:
            _copy(item, folder, draft)
            _rename(folder, draft, folder, to.path.name)
        except BaseException:
            with suppress(OSError):
                (shutil.rmtree if item.is_folder else os.unlink)(draft, dir_fd=folder)
            raise


def deliver(made: Path, to: Destination) -> None:
    """Puts in its place a file that an app wrote in a scratch folder, since apps overwrite without asking."""
    copy(Item(made, "", made.parent, made.lstat()), to)


def _rename(folder: int, name: str, new_folder: int, new_name: str) -> None:
    try:
        rename_exclusively(folder, name, new_folder, new_name)
    except OSError as error:
        if error.errno == errno.EEXIST:
            raise taken() from None
        if error.errno == errno.EXDEV:
            raise other_volume() from None
        if error.errno in (errno.ENOTSUP, errno.EINVAL):
            message = "That volume cannot promise that nothing is overwritten, so nothing was done."
            raise CallError("unsupported", message, "Ask the owner to do it in Finder.") from None
        raise


def other_volume() -> CallError:
    return CallError("not_allowed", "The destination is on another volume.", "Copy the item, then delete it.")


def _copy(item: Item, folder: int, name: str) -> None:
    mode = item.stat.st_mode
    if S_ISLNK(mode):
        with item.opened(item.path.parent) as parent:
            os.symlink(os.readlink(item.path.name, dir_fd=parent), name, dir_fd=folder)
    elif S_ISREG(mode):
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with item.open() as source, os.fdopen(os.open(name, flags, 0o600, dir_fd=folder), "wb") as file:
            shutil.copyfileobj(source, file, 1 << 20)
            file.flush()
            _match(item, source.fileno(), file.fileno())
    elif S_ISDIR(mode):
        os.mkdir(name, 0o700, dir_fd=folder)
        inner = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
        try:
            for path, stat in item.children():
                _copy(Item(path, "", item.root, stat), inner, path.name)
            with item.opened(item.path) as original:
                _match(item, original, inner)
        finally:
            os.close(inner)
    else:
        raise CallError("not_allowed", "That folder holds a pipe, a socket or a device.", "Copy the files inside it.")


def _match(item: Item, original: int, copy: int) -> None:
    copy_attributes(original, copy)
    os.fchmod(copy, item.stat.st_mode & 0o777)
    os.utime(copy, ns=(item.stat.st_atime_ns, item.stat.st_mtime_ns))
