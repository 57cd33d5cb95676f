"""The gateway beside supergateway, mcp-proxy and FastMCP's proxy: `uv run python -m tests.benchmarks.peers`.

Needs Node, npm and wrk. Each server has an equally trivial worker behind it, and listens on loopback only. Runs are
interleaved and every reply is checked. The gateway keeps its token check, policy, limits and audit on.
"""

import argparse
import statistics
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks.peers.load import hammer
from tests.benchmarks.peers.servers import OURS, PEERS, Server, install_peers, prepare

LOADS = [(era, *load) for era in ("2025", "2026") for load in (("call", 16), ("call", 1), ("list", 16))]


def rotated(items, turn):
    first = turn % len(items)
    return items[first:] + items[:first]


def measure(names, rounds, seconds, warm_up):
    figures = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = Path(scratch)
        prepare(folder)
        for turn in range(rounds):
            for name in rotated(names, turn):
                with Server(name, folder) as server:
                    figures["start to first answer, ms"][name].append(server.start_ms)
                    figures["idle memory, MiB"][name].append(server.memory())
        servers = [stack.enter_context(Server(name, folder)) for name in names]
        for server in servers:
            for era in server.eras:
                hammer(server, era, "call", 16, warm_up)
        for turn in range(rounds):
            for era, what, connections in LOADS:
                for server in rotated(servers, turn):
                    if era in server.eras:
                        rate, p99 = hammer(server, era, what, connections, seconds)
                        figures[f"{era} tools/{what} a second, {connections} conn."][server.name].append(rate)
                        if (what, connections) == ("call", 16):
                            figures[f"{era} p99 at 16 conn., ms"][server.name].append(p99)
        for server in servers:
            figures["memory after load, MiB"][server.name].append(server.memory())
    return figures


def report(figures, names):
    """Each ratio is taken within a round, since a machine's speed drifts between them."""
    print("| Measure |", " | ".join(names), "| Ours ÷ best peer (range) |")
    print("|---" * (len(names) + 2) + "|")
    for measure, runs in figures.items():
        medians = {name: statistics.median(values) for name, values in runs.items()}
        best = (max if "a second" in measure else min)(medians.keys() - {OURS}, key=medians.get, default=OURS)
        ratios = [ours / theirs for ours, theirs in zip(runs[OURS], runs[best], strict=True)]
        spread = f" ({min(ratios):.2f}–{max(ratios):.2f})" if len(ratios) > 1 else ""
        cells = [f"{medians[name]:,.{1 if medians[name] < 100 else 0}f}" if name in medians else "" for name in names]
        print(f"| {measure} |", " | ".join(cells), f"| {statistics.median(ratios):.2f}{spread} |")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=12)
parser.add_argument("--seconds", type=int, default=1, help="for each measurement")
parser.add_argument("--warm-up", type=int, default=8, help="seconds, which Node needs")
parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
options = parser.parse_args()
if options.peers:
    install_peers()
report(measure([OURS, *options.peers], options.rounds, options.seconds, options.warm_up), [OURS, *options.peers])
