"""Putting the Mac in another time zone. A simulated app keeps the zone that it started in."""

import time
from contextlib import contextmanager

import pytest


@contextmanager
def time_zone(name):
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", name)
            time.tzset()
            yield
    finally:
        time.tzset()
