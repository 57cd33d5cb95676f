"""Paths that the guard has passed, and ways to use them that a link swapped in since cannot redirect."""

import errno
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import BinaryIO

from gateway.errors import CallError
from gateway.rules import Subject
from gateway.tools.paths.names import FINDER_FILES, alike

MAX_HASHED = 256 << 20
MAX_TREE = 100_000

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


def taken() -> CallError:
    return CallError("conflict", "Something with that name is already there.", "Choose another name.")


def changed() -> CallError:
    return CallError("conflict", "The item changed while it was being used.", "Look at it again, then repeat the call.")


@dataclass(frozen=True)
class _Checked:
    path: Path
    """Absolute, free of links, and spelled as on the disk."""
    shown: str
    root: Path

    @property
    def subject(self) -> Subject:
        """The folder that it is in, for `Plan.subjects`."""
        return Subject("folder", str(Path(self.shown).parent))

    @contextmanager
    def opened(self, folder: Path) -> Iterator[int]:
        """Steps down from the root one folder at a time, following no link."""
        descriptors: list[int] = []
        try:
            for name in (str(self.root), *folder.relative_to(self.root).parts):
                descriptors.append(_open(name, _FOLDER, descriptors[-1] if descriptors else None))
            yield descriptors[-1]
        finally:
            for descriptor in descriptors:
                os.close(descriptor)


def _open(name: str, flags: int, folder: int | None) -> int:
    try:
        return os.open(name, flags, 0o666, dir_fd=folder)
    except OSError as error:
        if error.errno in (errno.ELOOP, errno.ENOTDIR, errno.ENOENT, errno.EEXIST):
            raise changed() from None
        raise


@dataclass(frozen=True)
class Item(_Checked):
    stat: os.stat_result

    @property
    def is_folder(self) -> bool:
        return S_ISDIR(self.stat.st_mode)

    def open(self) -> BinaryIO:
        """The very file that was checked, for reading."""
        if self.is_folder:
            raise CallError("invalid_arguments", "That is a folder or a package, not a plain file.", "Name a file.")
        with self.opened(self.path.parent) as folder:
            # Without O_NONBLOCK, a pipe put in its place would wait for a writer for ever.
            descriptor = _open(self.path.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, folder)
        found = os.fstat(descriptor)
        if not (S_ISREG(found.st_mode) and os.path.samestat(found, self.stat)):
            os.close(descriptor)
            raise changed()
        return os.fdopen(descriptor, "rb")

    def children(self) -> list[tuple[Path, os.stat_result]]:
        """Unfiltered: what an agent may see comes from `PathGuard.entries`."""
        with self.opened(self.path) as folder, os.scandir(folder) as entries:
            found = []
            for entry in sorted(entries, key=lambda entry: entry.name):
                try:
                    found.append((self.path / entry.name, entry.stat(follow_symlinks=False)))
                except FileNotFoundError:
                    continue
            return found

    def tree(self) -> Iterator[tuple[Path, os.stat_result]]:
        """Everything below a folder but Finder's own files, following no link."""
        folders, count = [self] if self.is_folder else [], 0
        while folders:
            for path, stat in folders.pop().children():
                if (count := count + 1) > MAX_TREE:
                    raise CallError("not_allowed", f"That folder holds over {MAX_TREE:,} items.", "Work on its parts.")
                if S_ISDIR(stat.st_mode):
                    folders.append(Item(path, "", self.root, stat))
                elif path.name in FINDER_FILES:
                    continue
                yield path, stat

    def state(self) -> str:
        """For `Plan.state`: differs once the item is swapped or changed, but not after the owner has looked at it."""
        digest = hashlib.sha256(_identity(self.path, self.stat))
        if self.is_folder:
            for path, stat in self.tree():
                digest.update(_identity(path, stat))
        elif self.stat.st_size <= MAX_HASHED:
            with self.open() as file:
                while chunk := file.read(1 << 20):
                    digest.update(chunk)
        else:
            digest.update(str(self.stat.st_ctime_ns).encode())
        return digest.hexdigest()

    def mark(self) -> str:
        """For undo: differs once the item is swapped or changed, but not when it is moved or renamed."""
        digest = hashlib.sha256()
        for path, stat in chain([(self.path, self.stat)], self.tree()):
            digest.update(_identity(path.relative_to(self.path), stat))
        return digest.hexdigest()


def _identity(path: Path, stat: os.stat_result) -> bytes:
    # A folder's own size and time change whenever Finder shows it.
    content = () if S_ISDIR(stat.st_mode) else (stat.st_size, stat.st_mtime_ns)
    return ascii((str(path), stat.st_ino, content)).encode()


@dataclass(frozen=True)
class Destination(_Checked):
    """A free name in an existing folder."""

    @contextmanager
    def create(self) -> Iterator[BinaryIO]:
        """A new file to write, which is removed again if the writing fails."""
        with self.still_free() as folder:
            descriptor = _open(self.path.name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, folder)
            try:
                with os.fdopen(descriptor, "wb") as file:
                    yield file
            except BaseException:
                os.unlink(self.path.name, dir_fd=folder)
                raise

    def make_folder(self) -> None:
        with self.still_free() as folder:
            os.mkdir(self.path.name, dir_fd=folder)

    @contextmanager
    def still_free(self) -> Iterator[int]:
        with self.opened(self.path.parent) as folder:
            if alike(self.path.name, os.listdir(folder)):  # noqa: PTH208
                raise taken()
            yield folder
