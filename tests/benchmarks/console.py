"""Each page of the console with a million audit rows, against the same page with a thousand.

Run it with `python -m tests.benchmarks.console`. It fails if a page takes more than twice as long.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median, quantiles

from tests.support.gateways import ProcessGateway
from tests.support.notes import ask_to_mail
from tests.support.owner import signed_in

SIZES = (1000, 1_000_000)
ROUNDS = 40
DAYS = 20
"""The rows are spread over so few days that a day of the small log still fills a page."""

# Of every 20 rows, one each is refused, failed, asked and approved, and one refusal in a hundred is a burst.
FILL = """
WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < :rows)
INSERT INTO audit (ts, agent_id, token_id, tool, action, tier, result, reason, arguments, duration_ms, charged, times)
SELECT :start + n * :step, :first + n % 3, 'tok_' || (n % 3), 'apple_notes', 'list', 'read',
    CASE n % 20 WHEN 0 THEN 'rate_limited' WHEN 5 THEN 'not_found' WHEN 10 THEN 'pending' WHEN 15 THEN 'approved'
        ELSE 'ok' END,
    'The agent holds the read tier.', '{"action":"list","limit":20}', 1.5, 1, 1 + (n % 2000 = 0)
FROM numbers
"""


def prepare(gateway, rows):
    """The signed-in owner, the pages by name, and an agent."""
    busy, *_ = (gateway.agent() for _ in range(3))
    quiet, span = gateway.agent(), DAYS * 86400
    with gateway.store.db.transaction():
        gateway.store.db.execute("UPDATE audit SET ts = ts - ?", (span,))
        values = {"rows": rows, "start": time.time() - span, "step": span / rows, "first": busy.record.id}
        gateway.store.db.execute(FILL, values)
    agent, day = busy.record.id, f"{datetime.now().astimezone() - timedelta(DAYS // 2):%F}"
    pages = {
        "inbox": "/",
        "request": f"/approvals/{ask_to_mail(busy).id}",
        "agents": "/agents",
        "agent": f"/agents/{agent}",
        "edit agent": f"/agents/{agent}/edit",
        "undo": f"/agents/{agent}/undo",
        "status": "/status",
        "devices": "/devices",
        "activity": "/activity",
        "activity, halfway back": f"/activity?before={rows // 2}",
        "activity, a day": f"/activity?day={day}",
        "activity, a busy agent": f"/activity?agent={agent}",
        "activity, a quiet agent": f"/activity?agent={quiet.record.id}",
        "activity, refusals": "/activity?show=refused",
        "activity, an agent's requests": f"/activity?show=requests&agent={agent}",
        "activity, no match": f"/activity?show=failed&agent={quiet.record.id}&day={day}",
        "activity, your changes": "/activity?show=owner",
    }
    return signed_in(gateway), pages, busy


def milliseconds(client, path):
    started = time.perf_counter()
    client.get(path).raise_for_status()
    return (time.perf_counter() - started) * 1000


def export(owner, agent):
    """A whole export, and how long the server takes to answer others meanwhile."""

    def download():
        with owner.stream("GET", "/activity.csv") as response:
            return sum(chunk.count(b"\n") for chunk in response.iter_bytes()) - 1

    started, waits = time.perf_counter(), []
    with ThreadPoolExecutor() as pool:
        rows = pool.submit(download)
        while not rows.done():
            waits.append(milliseconds(agent.http, "/healthz"))
    took, slow = time.perf_counter() - started, quantiles(waits, n=100)[98]
    print(f"Exported {rows.result():,} rows in {took:.1f} s. Meanwhile: p50 {median(waits):.1f} ms, p99 {slow:.1f} ms.")


def main():
    with ExitStack() as stack:
        folders = [Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in SIZES]
        sides = [prepare(stack.enter_context(ProcessGateway(f)), n) for f, n in zip(folders, SIZES, strict=True)]
        first = [milliseconds(owner, "/activity") for owner, _, _ in sides]
        print(f"Counting the rows, which happens once, took {first[0]:,.0f} and {first[1]:,.0f} ms.")
        print(f"{'Page, median ms':32}{SIZES[0]:>10,}{SIZES[1]:>11,}  ratio")
        worst = 0
        for name in sides[0][1]:
            rounds = [[milliseconds(owner, pages[name]) for owner, pages, _ in sides] for _ in range(ROUNDS)]
            small, large = map(median, zip(*rounds, strict=True))
            worst = max(worst, large / small)
            print(f"{name:32}{small:10.2f}{large:11.2f}{large / small:7.2f}")
        export(sides[1][0], sides[1][2])
    return worst > 2


if __name__ == "__main__":
    sys.exit(main())
