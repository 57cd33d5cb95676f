"""A pytest plugin: each statement that a test runs through `Databases` must also prepare on the real schema."""

import json
import os
import re
import sqlite3
from contextlib import closing
from fnmatch import fnmatchcase
from functools import cache

import pytest

from gateway.workers import databases
from tests.support import needs

UNCHECKED = None
SCHEMAS = {
    "chat.db": "chat_db-macos26.0.1.sql",
    "AddressBook-v22.abcddb": "addressbook-macos26.0.1.sql",
    "Calendar.sqlitedb": "calendar.sql",
    "Data-*.sqlite": "reminders.sql",
    "Envelope Index": "mail_envelope_index-macos26.6.columns.json",
    "History.db": "safari_history-macos26.6.columns.json",
    "BKLibrary*.sqlite": "books-macos26.7.columns.json",
    "MTLibrary.sqlite": UNCHECKED,  # Podcasts: there is no reference
}


@cache
def real_schema(name):
    text = needs.shared(f"reference/schemas/{name}").read_text()
    if name.endswith(".json"):
        tables = json.loads(text).items()
        text = "".join(f"CREATE TABLE `{table}` (`{'`, `'.join(columns)}`);" for table, columns in tables)
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(text)
        return connection.serialize()


def _noted(method):
    def register(self, *arguments, **options):
        self.registered.append((method, arguments, options))
        return method(self, *arguments, **options)

    return register


class Recording(sqlite3.Connection):
    create_function = _noted(sqlite3.Connection.create_function)
    create_aggregate = _noted(sqlite3.Connection.create_aggregate)
    create_window_function = _noted(sqlite3.Connection.create_window_function)
    create_collation = _noted(sqlite3.Connection.create_collation)


def faults(store, statements, registered):
    schemas = [schema for pattern, schema in SCHEMAS.items() if fnmatchcase(store, pattern)]
    if not schemas:
        yield f"{store} is not a known store. Add it to SCHEMAS in tests/support/queries.py."
        return
    # Without the reference data the test itself still counts. The plugin's own test skips, and says why.
    if schemas[0] is UNCHECKED or not (needs.SHARED.exists() or os.environ.get("CI")):
        return
    with closing(sqlite3.connect(":memory:")) as real:
        real.deserialize(real_schema(schemas[0]))
        for method, arguments, options in registered:
            method(real, *arguments, **options)
        for statement in statements:
            bare = re.sub(r"'[^']*'|--.*", "", statement).strip()
            if '"' in bare:
                yield f'Quote names with backticks, as SQLite reads an unknown "name" as text: {statement}'
            elif bare:
                try:
                    real.execute(statement if bare.upper().startswith("EXPLAIN") else f"EXPLAIN {statement}")
                    if re.match(r"CREATE\s+TEMP", bare, re.IGNORECASE):
                        real.execute(statement)
                except sqlite3.Error as error:
                    yield f"On the real {store}, {error}: {statement}"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    reads = []
    connect = databases.connect

    def recording(path, wait):
        connection = connect(path, wait, Recording)
        statements, connection.registered = [], []
        connection.set_trace_callback(statements.append)
        reads.append((path.name, statements, connection.registered))
        return connection

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(databases, "connect", recording)
        result = yield
    if found := {fault for store, ran, registered in reads for fault in faults(store, dict.fromkeys(ran), registered)}:
        pytest.fail("\n".join(sorted(found)), pytrace=False)
    return result
