import asyncio
import sqlite3
from contextlib import closing

import pytest

from gateway.calls.recorder import Recorder
from gateway.store import Store
from gateway.store.audit import Entry


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path, 0.01) as store:
        yield store


@pytest.fixture
def other(store, tmp_path):
    with closing(sqlite3.connect(tmp_path / "gateway.db", isolation_level=None)) as connection:
        yield connection


def record(store, other, tools):
    """For each call, its error, or how many rows of its own another connection sees when it is answered."""
    recorder = Recorder(store)

    async def call(tool):
        await recorder.write(Entry(None, None, tool, result="ok"), alone=False)
        return other.execute("SELECT count(*) FROM audit WHERE tool = ?", (tool,)).fetchone()[0]

    async def calls():
        return await asyncio.gather(*map(call, tools), return_exceptions=True)

    return asyncio.run(calls())


def test_calls_that_end_together_share_one_commit_before_any_is_answered(store, other):
    statements = []
    store.db._connection.set_trace_callback(statements.append)
    assert record(store, other, "abc") == [1, 1, 1]
    assert [each.split()[0] for each in statements] == ["BEGIN", "INSERT", "INSERT", "INSERT", "COMMIT"]


def test_an_entry_that_cannot_be_written_fails_only_its_own_call(store, other):
    before, broken, after = record(store, other, ["a", "\ud800", "c"])
    assert (before, type(broken), after) == (1, UnicodeEncodeError, 1)


def test_a_locked_database_fails_every_call_until_it_is_released(store, other):
    other.execute("BEGIN IMMEDIATE")
    assert [type(each) for each in record(store, other, "ab")] == [sqlite3.OperationalError] * 2
    other.rollback()
    assert record(store, other, "ab") == [1, 1]
