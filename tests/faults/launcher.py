"""Runs `mac-gateway` with a cap on memory, few descriptors, no network, and perhaps a planted fault."""

import os
import resource
import signal
import sys

from gateway.cli import main

MEMORY = 2**30


def go_offline():
    """A client id or a push endpoint is an address, and no fuzzed one may be looked up or fetched."""
    import httpx2

    from gateway.console.push import Push
    from gateway.oauth import documents, fetch

    async def resolve(host):
        return []

    nowhere = httpx2.MockTransport(lambda request: httpx2.Response(404))
    documents.Fetcher = lambda: fetch.Fetcher(resolve, lambda: nowhere)
    Push._client = lambda self: httpx2.AsyncClient(transport=nowhere)


def let_files_grow(size):
    return lambda *_: resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


os.dup2(os.open(os.environ["FAULTS_LOG"], os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
if sys.platform == "linux":  # macOS enforces no such cap.
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
if descriptors := int(os.environ.get("FAULTS_DESCRIPTORS", 0)):
    resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors, descriptors))
signal.signal(signal.SIGUSR1, let_files_grow(0))
signal.signal(signal.SIGUSR2, let_files_grow(resource.RLIM_INFINITY))
if "FAULTS_OFFLINE" in os.environ:
    go_offline()
if "FAULTS_STALL" in os.environ:
    from gateway.protocol import connections, crowd

    connections.STALL_SECONDS = float(os.environ["FAULTS_STALL"])
    crowd.SWEEP_SECONDS = min(crowd.SWEEP_SECONDS, connections.STALL_SECONDS / 4)
if plant := os.environ["FAULTS_PLANT"]:
    from tests.faults.plants import PLANTS

    PLANTS[plant].apply()
sys.exit(main())
