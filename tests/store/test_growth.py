import sqlite3
from contextlib import closing

import pytest

from gateway.store import Store, approvals, database
from gateway.store.audit import Entry
from tests.support.hammerspoon import eventually
from tests.support.notes import ask_to_mail


def test_an_entry_that_was_rolled_back_does_not_overwrite_the_next_row(tmp_path):
    def fail(entry):
        with store.db.transaction():
            store.audit.write(entry)
            raise sqlite3.OperationalError("database or disk is full")

    with Store(tmp_path) as store:
        lost = Entry(None, None, "lost", result="failed")
        with pytest.raises(sqlite3.Error):
            fail(lost)
        store.audit.write(Entry(None, None, "other", result="ok"))
        store.audit.write(lost)
        assert [(row["tool"], row["result"]) for row in store.audit.read()] == [("other", "ok"), ("lost", "failed")]


def test_a_lock_is_waited_for_once_and_again_only_after_its_release(tmp_path):
    with Store(tmp_path, wait=0.01) as store, closing(sqlite3.connect(tmp_path / "gateway.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(sqlite3.OperationalError):
            store.state.set("sample", "1")
        store.db.notice_release()
        assert store.db.execute("PRAGMA busy_timeout").fetchone()[0] == 0
        other.rollback()
        store.db.notice_release()
        assert store.db.execute("PRAGMA busy_timeout").fetchone()[0] == 10


def test_the_write_ahead_log_shrinks_again_even_while_the_audit_log_is_read_slowly(tmp_path):
    with Store(tmp_path) as store, Store(tmp_path) as command:
        for _ in range(5):
            store.audit.owner("sample", "Sample.")
        rows = command.audit.read()
        next(rows)
        store.db.execute("INSERT INTO state VALUES ('sample', zeroblob(?))", (2 * database.WAL_BYTES,))
        store.audit.owner("sample", "Sample.")
        assert (tmp_path / "gateway.db-wal").stat().st_size <= database.WAL_BYTES
        assert len(list(rows)) == 4


def test_requests_that_an_agent_makes_and_cancels_do_not_pile_up(agent, monkeypatch):
    monkeypatch.setattr(approvals, "MAX_UNDECIDED", 2)
    me, other = agent(), agent()
    denied, others = ask_to_mail(me), ask_to_mail(other)
    denied.deny()
    other.ok("gateway.cancel", approval_id=others.id)
    requests = []
    for number in range(5):
        requests.append(ask_to_mail(me, f"Sample {number}"))
        me.ok("gateway.cancel", approval_id=requests[-1].id)
    assert [bool(each.stored) for each in [denied, others, *requests]] == [True, True, False, False, True, True, True]
    assert sum(row["result"] == "cancelled" for row in me.audit()) == 5


def test_every_refusal_of_a_flood_is_counted_in_the_end(agent, monkeypatch):
    monkeypatch.setattr("gateway.calls.bursts.WRITTEN_AT_ONCE", 3)
    me = agent(calls_per_minute=1)
    for _ in range(11):
        me.call("hs_health")
    eventually(lambda: [row.get("times") for row in me.audit()] == [None, 10])
