"""What some tests need and a user's machine may lack. They skip there, and fail in CI."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(f"{reason}, and CI skips nothing")
    pytest.skip(reason)


def shared(name):
    """A path under the reference data that lies beside the checkout."""
    path = SHARED / name
    if not path.exists():
        missing(f"../shared/{name} is absent")
    return path


def program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    return missing(f"{names[0]} is not installed")
