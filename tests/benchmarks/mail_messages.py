"""Mail and Messages through /mcp, on 100,000 mails and 500,000 texts and on a tenth of that.

Run it with `python -m tests.benchmarks.mail_messages`. It fails if a ratio is over its limit.
"""

import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from gateway.simulator import mail_store, messages_store
from gateway.simulator.samples.mail import ALL_MAIL, INBOX, WORK_INBOX
from gateway.workers.epoch import to_apple_nanoseconds
from tests.support.gateways import ProcessGateway

MAILS, TEXTS = 100_000, 500_000
FIRST_PAGES = [
    ("apple_mail.search", {}),
    ("apple_mail.search", {"account": "Work"}),
    ("apple_mail.search", {"mailbox": "Receipts"}),
    ("apple_mail.unread_list", {}),
    ("apple_mail.thread", {"id": 12005}),
    ("apple_messages.recent", {}),
    ("apple_messages.unread", {}),
    ("apple_messages.conversation", {"contact": "Sample Friend"}),
    ("apple_messages.chats", {}),
]
BARE_MAIL = """SELECT count(*) FROM messages m JOIN subjects s ON s.ROWID = m.subject
    JOIN addresses a ON a.ROWID = m.sender LEFT JOIN summaries p ON p.ROWID = m.summary
    WHERE s.subject LIKE :like OR a.address LIKE :like OR a.comment LIKE :like OR p.summary LIKE :like"""
BARE_TEXTS = "SELECT count(*) FROM message WHERE text LIKE :like OR instr(attributedBody, CAST(:word AS BLOB))"
SEARCHES = [
    ("apple_mail.search", {"mailbox": "all"}, mail_store.INDEX, BARE_MAIL),
    ("apple_messages.search", {}, messages_store.STORE, BARE_TEXTS),
]
# All but the last match nothing, so the whole store is read.
QUERIES = ["zeppelin", "zeppelin over the harbour", "дирижабль", "dictionary", "e"]

chance = random.Random(1)
WORDS = ["".join(chance.choices("etaoinshrdlucm", k=chance.randint(2, 8))) for _ in range(5000)]


def prose(words):
    return " ".join(chance.choices(WORDS, k=words))


def grow(home, mails, texts):
    """Adds history that is older than the samples, at real stores' proportions."""
    start = time.time() - 10 * 365 * 86400
    with mail_store.opened(home) as db:
        people = range(100, 100 + mails // 6)
        db.executemany("INSERT INTO addresses VALUES (?, ?, ?)", ((n, f"p{n}@example.com", prose(2)) for n in people))
        for n in range(20_000, 20_000 + mails):
            box, summary = chance.choice((INBOX, ALL_MAIL)), n if n % 5 == 0 else None
            db.execute("INSERT INTO subjects VALUES (?, ?)", [n, prose(7)])
            if summary:
                db.execute("INSERT INTO summaries VALUES (?, ?)", [n, prose(130)])
            row = [n, n, chance.choice(people), n, summary, int(start + n * 2500), box, chance.random() > 0.1, n // 2]
            db.execute("INSERT INTO messages VALUES (?, ?, ?, NULL, ?, ?, ?, ?, ?, 0, 0, ?)", row)
            db.execute("INSERT INTO recipients VALUES (NULL, ?, ?)", [n, chance.choice(people)])
            if box == ALL_MAIL and n % 2:
                db.execute("INSERT INTO labels VALUES (?, ?)", [n, WORK_INBOX])
    with messages_store.opened(home) as db:
        chats = [2] * 20 + [messages_store.add_chat(db, f"+1303555{n:04}") for n in range(texts // 500)]
        # Real archives carry some 300 bytes of attributes after the text, and old rows have the text twice.
        rows = (
            (n, f"G{n}", text if n % 2 else None, messages_store.archived(text) + bytes(300), at, n > 130)
            for n in range(100, 100 + texts)
            for text, at in [(prose(chance.randint(2, 18)), to_apple_nanoseconds(start + n * 500))]
        )
        db.executemany(
            "INSERT INTO message (ROWID, guid, text, attributedBody, date, is_read) VALUES (?,?,?,?,?,?)", rows
        )
        db.create_function("any_chat", 0, lambda: chance.choice(chats))
        db.execute("INSERT INTO chat_message_join SELECT any_chat(), ROWID, date FROM message WHERE ROWID >= 100")


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(one, other, times):
    """The best time of each, taken in turns so that a busy machine slows both."""
    return map(min, zip(*((seconds(one), seconds(other)) for _ in range(times)), strict=True))


def megabytes(gateway):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(gateway.process.pid)])) / 1024


def bare(path, sql, word):
    with closing(sqlite3.connect(path)) as db:
        db.execute(sql, {"like": f"%{word}%", "word": word}).fetchall()


def measure(small, large):
    """Yields what was measured, its two times and the limit of their ratio."""
    few, many, other = small.agent("read"), large.agent("read"), large.agent("observe")
    for name, arguments in FIRST_PAGES:
        calls = (partial(agent.ok, name, **arguments) for agent in (many, few))
        yield f"{name} {arguments}, large / small", *compare(*calls, 15), 2
    before = peak = megabytes(large)
    for name, arguments, path, sql in SEARCHES:
        for query in QUERIES:
            search = partial(many.ok, name, query=query, **arguments)
            yield (
                f"{name} {query!r} / bare scan",
                *compare(search, partial(bare, large.world.home / path, sql, query), 2),
                3,
            )
        ping = partial(other.ok, "apple_volume.get")
        idle, busy = [seconds(ping) for _ in range(200)], []
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(lambda name=name: [many.ok(name, query=query) for query in QUERIES])
            while not running.done():
                busy.append(seconds(ping))
                peak = max(peak, megabytes(large)) if len(busy) % 50 == 0 else peak
            running.result()
        yield f"another agent during {name} / idle, median", statistics.median(busy), statistics.median(idle), 2
        yield "  the same, 95th percentile", *(statistics.quantiles(each, n=20)[-1] for each in (busy, idle)), None
    print(f"The server's memory: {before:.0f} MB before the searches, and at most {peak:.0f} MB during them")


def main():
    with tempfile.TemporaryDirectory() as folder:
        with ProcessGateway(Path(folder, "small")) as small, ProcessGateway(Path(folder, "large")) as large:
            grow(small.world.home, MAILS // 10, TEXTS // 10)
            grow(large.world.home, MAILS, TEXTS)
            over = False
            for what, one, other, limit in measure(small, large):
                missed = limit is not None and one / other > limit
                print(f"{what:82} {one * 1000:7.1f} / {other * 1000:6.1f} ms = {one / other:5.2f}{' OVER' * missed}")
                over |= missed
        return over


if __name__ == "__main__":
    sys.exit(main())
