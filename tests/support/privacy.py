"""Refuses this process a folder as macOS does without Full Disk Access. File modes would not stop root."""

import errno
import os
import sqlite3
import sys
from contextlib import contextmanager
from functools import cache

_denied = []


def _refuse(event, arguments):
    if not _denied or event not in ("open", "os.listdir", "os.scandir", "sqlite3.connect"):
        return
    target = str(arguments[0])
    for folder in _denied:
        if event == "sqlite3.connect" and target.startswith(f"{folder.as_uri()}/"):
            raise sqlite3.OperationalError("unable to open database file")
        if f"{target}/".startswith(f"{folder}/"):
            raise PermissionError(errno.EPERM, os.strerror(errno.EPERM), target)


@cache
def _install():
    sys.addaudithook(_refuse)


@contextmanager
def access_denied(folder):
    _install()
    _denied.append(folder)
    try:
        yield
    finally:
        _denied.remove(folder)
