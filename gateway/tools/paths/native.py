"""Two things that the C library can do and Python's `os` cannot."""

import errno
import os
import sys
lazy import ctypes

_RENAME_EXCL, _RENAME_NOREPLACE = 4, 1
_COPYFILE_XATTR = 4


def rename_exclusively(folder: int, name: str, new_folder: int, new_name: str) -> None:
    """Renames in one step, or raises `FileExistsError`. Checking first and renaming after could overwrite."""
    function, flag = ("renameatx_np", _RENAME_EXCL) if sys.platform == "darwin" else ("renameat2", _RENAME_NOREPLACE)
    _call(function, folder, os.fsencode(name), new_folder, os.fsencode(new_name), flag)


def copy_attributes(source: int, copy: int) -> None:
    """Carries over tags, the resource fork, and the quarantine mark without which a download would run unchecked."""
    if sys.platform == "darwin":
        _call("fcopyfile", source, copy, None, _COPYFILE_XATTR)


def _call(function: str, *arguments: int | bytes | None) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        number = ctypes.get_errno() or errno.EIO
        raise OSError(number, os.strerror(number))
