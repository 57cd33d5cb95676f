"""Calls and commands on a new gateway, against one with 1,000 agents and a million audit rows.

Run it with `python -m tests.benchmarks.scale`.
"""

import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from gateway.agents import Grant, Tier
from tests.benchmarks.console import prepare
from tests.support.gateways import ProcessGateway
from tests.support.notes import ask_to_mail

SIZES = ((4, 1000), (1000, 1_000_000))


def work(gateway, agents, rows):
    """What to time, by name, with how many times to repeat it."""
    _, _, me = prepare(gateway, rows)
    with gateway.store.db.transaction():
        for number in range(agents - 4):
            other = gateway.store.agents.create(f"other {number}", Grant(frozenset({Tier.OBSERVE})))
            gateway.store.tokens.issue(other.id, shown=False)
    while gateway.store.activity.tally():
        pass
    request = ask_to_mail(me)
    calls = {
        "call: a read": lambda: me.ok("apple_volume.get"),
        "call: a change": lambda: me.ok("apple_volume.set", level=40),
        "call: ask and cancel": lambda: me.ok("gateway.cancel", approval_id=ask_to_mail(me, "Another").id),
        "call: gateway.status": lambda: me.ok("gateway.status"),
        "tools/list": me.tools,
    }
    commands = [
        "agents list",
        f"agents show {me.name}",
        "approvals list",
        f"approvals show {request.id}",
        "audit",
        f"audit --agent {me.name}",
        "rules list",
        f"undo list {me.name}",
        f"explain {me.name} apple_volume.get",
        f"agents edit {me.name} --expires 30d",
        "connect claude-code",
        "open",
        "resume",
    ]
    runs = {name: (call, 200) for name, call in calls.items()}
    return runs | {
        f"`{' '.join(word for word in each.split() if not any(map(str.isdigit, word)))}`": (
            lambda each=each: gateway.command(*each.split()),
            5,
        )
        for each in commands
    }


def restart(gateway):
    gateway.stop()
    started = time.perf_counter()
    gateway.start()
    return (time.perf_counter() - started) * 1000


def main():
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        gateways = [stack.enter_context(ProcessGateway(Path(scratch, str(rows)))) for _, rows in SIZES]
        sides = [work(gateway, *size) for gateway, size in zip(gateways, SIZES, strict=True)]
        times = defaultdict(lambda: ([], []))
        for name, (_, repeats) in sides[0].items():
            for _ in range(repeats):
                for side, taken in zip(sides, times[name], strict=True):
                    started = time.perf_counter()
                    side[name][0]()
                    taken.append((time.perf_counter() - started) * 1000)
        for _ in range(3):
            for gateway, taken in zip(gateways, times["start of `demo`"], strict=True):
                taken.append(restart(gateway))
    print("| ms | New | Large | Ratio |\n|---|---|---|---|")
    for name, (small, large) in times.items():
        print(f"| {name} | {median(small):,.1f} | {median(large):,.1f} | {median(large) / median(small):.2f} |")


main()
