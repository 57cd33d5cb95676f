"""The child that drives a real app."""

from functools import cache

from gateway.workers.applescript import osascript
from gateway.workers.applescript.serving import Backend, serve
lazy from gateway.workers.applescript.backend import RealApps


@cache
def _backend() -> Backend:
    return RealApps()


if __name__ == "__main__":
    serve(_backend, osascript.run)
