import asyncio
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from datetime import UTC, datetime

import pytest

from gateway.errors import CallError, LostInFlight
from gateway.workers import epoch
from gateway.workers.databases import Databases, matching
from tests.support import needs
from tests.support.privacy import access_denied

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"


@pytest.fixture
def path(tmp_path):
    (folder := tmp_path / "odd ?#%20 é").mkdir()
    return folder / "chat.db"


@pytest.fixture
def app(path):
    with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as connection:
        connection.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF;"
            "CREATE TABLE message (text); INSERT INTO message VALUES ('one')"
        )
        yield connection


def rows(sql="SELECT text FROM message"):
    return lambda connection: [dict(row) for row in connection.execute(sql)]


def read(path, reader):
    return asyncio.run(Databases().read(1, path, reader, 20))


def failure(request):
    with pytest.raises(CallError) as caught:
        asyncio.run(request)
    return caught.value


def test_a_reader_sees_the_log_in_one_snapshot(path, app):
    def reader(connection):
        before = rows()(connection)
        app.execute("INSERT INTO message VALUES (CAST(x'74ff' AS TEXT))")
        return before, rows()(connection)

    assert read(path, reader) == ([{"text": "one"}], [{"text": "one"}])
    assert read(path, rows()) == [{"text": "one"}, {"text": "t\ufffd"}]


@pytest.mark.parametrize(
    ("sql", "code", "named"),
    [
        ("DELETE FROM message", "failed", "READONLY"),
        ("SELECT gone FROM message", "unsupported", "no such column: gone"),
        ("SELECT 1 FROM gone", "unsupported", "no such table: gone"),
    ],
)
def test_a_write_or_an_unknown_layout_is_an_error_that_names_it(path, app, sql, code, named):
    error = failure(Databases().read(1, path, rows(sql), 20))
    assert (error.code, named in error.message) == (code, True)
    assert read(path, rows()) == [{"text": "one"}]


def test_an_absent_or_damaged_store_is_an_error(path):
    assert failure(Databases().read(1, path, rows(), 20)).code == "unavailable"
    assert failure(Databases().files(1, lambda: matching(path.parent, "*.db"), 20)).code == "unavailable"
    path.write_text("not a database" * 100)
    assert "NOTADB" in failure(Databases().read(1, path, rows(), 20)).message


def test_missing_full_disk_access_comes_with_the_fix(path, app):
    worker = Databases()
    with access_denied(path.parent):
        errors = [
            failure(worker.read(1, path, rows(), 20)),
            failure(worker.files(1, lambda: matching(path.parent, "*.db"), 20)),
            failure(worker.files(1, path.read_bytes, 20)),
        ]
    assert {(error.code, "Full Disk Access" in error.hint) for error in errors} == {("permission_needed", True)}
    assert asyncio.run(Databases().files(1, lambda: matching(path.parent, "*.db"), 20)) == [path]


def test_a_query_is_interrupted_at_the_deadline(path, app):
    ended = threading.Event()

    def reader(connection):
        try:
            rows(ENDLESS)(connection)
        finally:
            ended.set()

    assert failure(Databases().read(1, path, reader, 0.1)).code == "timeout"
    assert ended.wait(20)


def test_one_agents_slow_searches_leave_room_for_another(path, app):
    async def scenario():
        async with Databases() as worker:
            slow = [asyncio.create_task(worker.read(1, path, rows(ENDLESS), 600)) for _ in range(40)]
            await asyncio.sleep(0)
            assert await worker.read(2, path, rows(), 20) == [{"text": "one"}]
            assert not any(task.done() for task in slow)
        assert all(isinstance(each, CallError) for each in await asyncio.gather(*slow, return_exceptions=True))

    asyncio.run(scenario())


def test_stuck_file_work_meets_its_deadline_and_traps_few_threads(path, app):
    prompt = threading.Event()

    async def scenario():
        worker = Databases()
        errors = [
            (await asyncio.gather(worker.files(1, prompt.wait, 0.02), return_exceptions=True))[0] for _ in "12345"
        ]
        assert [type(error) for error in errors] == [LostInFlight] * 4 + [CallError]
        assert await worker.read(1, path, rows(), 20) == [{"text": "one"}]
        prompt.set()
        assert await worker.files(1, lambda: "free", 20) == "free"

    asyncio.run(scenario())


def test_apple_times_count_from_2001():
    unix = datetime(2001, 1, 2, tzinfo=UTC).timestamp()
    assert (epoch.to_apple(unix), epoch.to_apple_nanoseconds(unix)) == (86_400, 86_400 * 10**9)
    assert epoch.from_apple(86_400) == epoch.from_apple_nanoseconds(86_400 * 10**9) == unix
    assert epoch.to_apple_nanoseconds(1e11) == 2**63 - 1


PLANTED = """
import asyncio, sqlite3, pytest
from gateway.workers.databases import Databases

@pytest.mark.parametrize("store, column", [
    pytest.param("chat.db", "shout(text)", id="right"),
    pytest.param("MTLibrary.sqlite", "planted", id="unchecked"),
    pytest.param("chat.db", "shout(planted)", id="column"),
    pytest.param("chat.db", '"planted"', id="quoted"),
    pytest.param("Envelope Index", "text", id="table"),
    pytest.param("other.db", "text", id="store"),
])
def test(tmp_path, store, column):
    sqlite3.connect(tmp_path / store).execute("CREATE TABLE message (text, planted)")
    def reader(connection):
        connection.create_function("shout", 1, str.upper)
        return connection.execute(f"SELECT {column} FROM message WHERE text = ?", ['a"b']).fetchall()
    assert asyncio.run(Databases().read(1, tmp_path / store, reader, 20)) == []
"""


def test_a_query_that_the_real_schema_rejects_fails_its_test(tmp_path):
    needs.shared("reference/schemas")
    (tmp_path / "test_planted.py").write_text(PLANTED)
    options = ["-v", "--disable-plugin-autoload", "-p", "tests.support.queries", f"--basetemp={tmp_path / 'inner'}"]
    command = [sys.executable, "-m", "pytest", *options, tmp_path]
    printed = subprocess.run(command, cwd=needs.ROOT, capture_output=True, text=True).stdout
    expected = ["[right] PASSED", "[unchecked] PASSED", "4 failed", "real chat.db, no such column: planted"]
    expected += ["backticks", "real Envelope Index, no such table: message", "other.db is not a known store"]
    assert [text for text in expected if text not in printed] == [], printed
