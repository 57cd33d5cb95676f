"""One run of wrk against one server."""

import itertools
import json
import subprocess
import time
from pathlib import Path

from tests.benchmarks.peers.servers import CALL
from tests.support.wire import modern

_first_ids = itertools.count(10**7, 10**7)


def hammer(server, era, what, connections, seconds):
    """Checked replies a second, and their 99th percentile in milliseconds."""
    method, params = f"tools/{what}", CALL if what == "call" else {}
    if era == "2026":
        body, headers = modern(method, params)
    else:
        body, headers = {"jsonrpc": "2.0", "method": method, "params": params}, server.session
    body.pop("id", None)
    options = [f"-H{name}: {value}" for name, value in (server.headers | headers).items()]
    options += [
        "-t1",
        f"-c{connections}",
        f"-d{seconds}s",
        "--timeout=20s",
        "-s",
        Path(__file__).with_name("checked.lua"),
    ]
    check = ['"volume":50', 0] if what == "call" else ['"apple_volume"', server.list_bytes * 9 // 10]
    script = [json.dumps(body)[:-1] + ', "id": ', next(_first_ids), *check]
    command = ["wrk", *options, f"{server.url}/mcp", "--", *script]
    printed = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout
    requests, microseconds, p99, failed = map(int, printed.rpartition("RESULT")[2].split())
    assert requests, f"{server.name} answered nothing ({era} {method})"
    assert not failed, f"{server.name} gave {failed} wrong replies out of {requests} ({era} {method})"
    # A request that wrk abandoned may still be in the server, and must not slow the next one measured.
    server.call()
    time.sleep(0.3)
    return requests / microseconds * 1e6, p99 / 1000
