import csv
import io
import json
import random
import re
import time
from datetime import datetime

import pytest

from gateway.store import Store
from gateway.store.activity import KINDS, Filter
from tests.support.notes import ask_to_mail
from tests.support.owner import signed_in, text_of


def log(store, rows):
    """Each row is (ts, agent_id, result)."""
    columns = "ts, agent_id, result, token_id, tool, reason, duration_ms, charged"
    with store.db.transaction():
        store.db.executemany(
            f"INSERT INTO audit ({columns}) VALUES (?, ?, ?, 'tok', 'hs_list_windows', '', 1, 1)", rows
        )


def test_the_timeline_tells_what_happened_and_why_and_the_chart_counts_it(own):
    me, owner = own.agent("observe", "protected", name="Teller", calls_per_minute=4), signed_in(own)
    me.ok("hs_list_windows")
    me.error("apple_notes.list")
    ask_to_mail(me).deny()
    me.error("owner")
    for _ in range(2):
        me.error("hs_list_windows")
    page = text_of(owner.get("/activity"))
    assert re.search(r"Teller used “[^”]+”\. The agent holds the observe tier\.", page)
    assert re.search(r"Teller was refused “[^”]+” in Notes\. This call of apple_notes.list needs the read tier", page)
    assert re.search(r"You denied Teller “[^”]+” in Mail\.", page)
    assert "You let Teller in" in page
    assert "Teller tried an unknown action" in page
    assert "Today: 7 calls, 4 refusals" in page

    me.error("hs_list_windows")
    refusals = text_of(owner.get("/activity", params={"show": "refused", "agent": me.record.id}))
    assert "Today: 8 calls, 5 refusals" in refusals
    assert ("3 times" in refusals, "Teller used" in refusals) == (True, False)
    assert "unknown action" not in text_of(owner.get("/activity?show=owner"))


def test_every_filter_pages_through_exactly_the_rows_that_match(tmp_path):
    chance, now = random.Random(1), time.time()
    results = ["ok"] * 6 + ["not_allowed", "denied", "pending", "timeout"]
    rows = [(now - (300 - index) // 2 * 3000, chance.randint(1, 2), chance.choice(results)) for index in range(300)]
    with Store(tmp_path) as store:
        log(store, rows)
        store.audit.forget(now, most=20)
        days = [datetime.fromtimestamp(row[0]).astimezone().date() for row in rows]
        for only in (Filter(a, k, d) for a in (None, 2) for k in (None, *KINDS) for d in (None, days[20], days[150])):
            found = []
            while page := store.activity.rows(only, found[-1] if found else None, 7):
                found += (row["id"] for row in page)
            assert found[::-1] == [
                index + 1
                for index, (_, agent, result) in enumerate(rows)
                if index >= 20
                and only.agent_id in (None, agent)
                and only.day in (None, days[index])
                and result in KINDS.get(only.kind, results)
            ], only


def test_rows_are_counted_once_even_when_an_emptied_log_uses_its_ids_again(tmp_path):
    def totals():
        while store.activity.tally():
            pass
        days = store.activity.days(None, 14)
        return sum(day.calls for day in days), sum(day.refusals for day in days)

    with Store(tmp_path) as store:
        now = time.time()
        log(
            store, [(now - 3 * 86400 + index * 9, index % 3, "ok" if index % 5 else "blocked") for index in range(4500)]
        )
        assert totals() == totals() == (4500, 900)
        store.audit.forget(now, most=10**6)
        log(store, [(now, 1, "ok")] * 3)
        assert totals() == (4503, 900)
        store.activity.forget(now)
        assert totals() == (3, 0)


def test_exports_hold_every_matching_row_and_no_cell_is_a_formula(own):
    me, owner = own.agent(), signed_in(own)
    log(own.store, [(time.time(), me.record.id, "ok")] * 450)
    names = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1", 'a;"=1', "a\n=1"]
    for name in names:
        me.post("tools/call", {"name": name, "arguments": {"x": name}})
    lines = [json.loads(line) for line in owner.get("/activity.jsonl", params={"agent": me.record.id}).iter_lines()]
    assert lines[::-1] == list(own.store.audit.read(me.name))
    assert [line["tool"] for line in lines[: len(names)]] == names[::-1]

    text = owner.get("/activity.csv?show=failed").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
    assert (len(rows), rows[-1]["tool"], rows[-1]["agent"]) == (len(names), "'=1+1", me.name)
    cells = [part for row in rows for cell in row.values() for part in re.split("[;\t\r\n]", cell)]
    assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@＝"))]


@pytest.mark.parametrize("query", ["day=soon", "day=0001-01-01", "agent=x", f"before={'9' * 30}", "show=all"])
def test_a_bad_filter_is_named(gateway, query):
    response = signed_in(gateway).get(f"/activity?{query}")
    assert (response.status_code, f"<code>{query.partition('=')[0]}</code>" in response.text) == (400, True)
