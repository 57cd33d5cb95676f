import shutil
import sqlite3

import pytest

from gateway.agents import Grant, Tier
from gateway.errors import OwnerError
from gateway.store import Store, database


@pytest.fixture
def migrations(tmp_path, monkeypatch):
    folder = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    monkeypatch.setattr(database, "MIGRATIONS", folder)
    with Store(tmp_path) as store:
        store.agents.create("kept", Grant(frozenset({Tier.READ})))
    return folder


def test_a_new_migration_runs_once_and_keeps_the_data(tmp_path, migrations):
    (migrations / "9000_more.sql").write_text("CREATE TABLE more (x);\nINSERT INTO more VALUES ('a;b');\n")
    for _ in range(2):
        with Store(tmp_path) as store:
            assert [tuple(row) for row in store.db.execute("SELECT * FROM more")] == [("a;b",)]
            assert store.agents.named("kept").grant.scopes == ["read"]
            assert store.db.execute("PRAGMA journal_mode").fetchone()[0] == "wal"


def test_a_migration_that_fails_changes_nothing(tmp_path, migrations):
    (migrations / "9000_bad.sql").write_text("DELETE FROM agents;\nSELECT * FROM nowhere;\n")
    with pytest.raises(OwnerError, match="nowhere"):
        Store(tmp_path)
    (migrations / "9000_bad.sql").unlink()
    with Store(tmp_path) as store:
        assert store.agents.named("kept")


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    sqlite3.connect(tmp_path / "gateway.db").execute("PRAGMA user_version = 9000").connection.close()
    with pytest.raises(OwnerError, match="newer"):
        Store(tmp_path)


def test_a_damaged_database_is_named_and_left_as_it_is(tmp_path):
    (tmp_path / "gateway.db").write_text("not a database" * 100)
    with pytest.raises(OwnerError, match=r"gateway\.db cannot be opened"):
        Store(tmp_path)
    assert (tmp_path / "gateway.db").read_text() == "not a database" * 100
