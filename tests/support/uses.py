"""A pytest plugin: holds gateway/diagnosis/uses.json to the terms and columns that the tests see the actions use.

`--write-reference` rewrites the file after a whole run, and adds to it after a partial one.
"""

import json
import re
import sqlite3
from fnmatch import fnmatchcase

import pytest

from gateway.diagnosis.uses import FILE, load_uses
from gateway.tools.call import Call
from gateway.workers.applescript import Kind, Ref, Term, Test
from gateway.workers.applescript.events import IS_RUNNING
from tests.support.queries import SCHEMAS

_BUILT_IN = re.compile("sqlite_|json_|pragma_")
_seen = set()
"""Rows of `apps`, app, bundle id, table and term, or of `stores`, store, nothing, table and column."""


def terms_of(event):
    if event.command != IS_RUNNING:
        yield "command", event.command
        yield from ((f"parameter of {event.command}", name) for name in event.parameters)
        yield from _terms([event.direct, event.subject, *event.parameters.values(), *event.columns.values()])


def _terms(value):
    match value:
        case Ref():
            for form, key in value.path:
                yield from {"every": [("class", key)], "prop": [("property", key)]}.get(form) or _terms(key)
        case Kind():
            yield "class", value.name
        case Term():
            yield (f"enumerator of {value.of}" if value.of else "enumerator"), value.name
        case Test():
            yield from _terms(list(value.operands))
        case dict():
            yield from (("property", name) for name in value)
            yield from _terms(list(value.values()))
        case list():
            for each in value:
                yield from _terms(each)


@pytest.fixture(scope="session", autouse=True)
def _gathering_uses():
    send, query = Call.send, Call.query

    def sending(call, event, **options):
        _seen.update(("apps", *event.app, *term) for term in terms_of(event))
        return send(call, event, **options)

    def querying(call, store, reader, **options):
        pattern = next((each for each in SCHEMAS if fnmatchcase(store.name, each)), store.name)

        def reading(connection):
            def note(operation, table, column, database, _):
                if operation == sqlite3.SQLITE_READ and column and database == "main" and not _BUILT_IN.match(table):
                    _seen.add(("stores", pattern, "", table, column))
                return sqlite3.SQLITE_OK

            connection.set_authorizer(note)
            return reader(connection)

        return query(call, store, reading, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Call, "send", sending)
        patch.setattr(Call, "query", querying)
        yield


def listed():
    uses = load_uses()
    groups = [("apps", app, about["bundle_id"], about["terms"]) for app, about in uses["apps"].items()]
    groups += [("stores", store, "", tables) for store, tables in uses["stores"].items()]
    return {(*key, table, name) for *key, tables in groups for table, names in tables.items() for name in names}


def unlisted():
    return sorted(_seen - listed())


def _write(rows):
    uses = {"apps": {}, "stores": {}}
    for kind, owner, bundle_id, table, name in sorted(rows):
        about = uses[kind].setdefault(owner, {"bundle_id": bundle_id, "terms": {}} if kind == "apps" else {})
        (about["terms"] if kind == "apps" else about).setdefault(table, []).append(name)
    # One line for each list.
    text = json.dumps(uses, indent=1, ensure_ascii=False)
    FILE.write_text(
        re.sub(r"\[\s+(.*?)\s+\]", lambda m: f"[{' '.join(m[1].split())}]", text, flags=re.S) + "\n", "utf-8"
    )


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    _seen.update(getattr(node, "workeroutput", {}).get("uses", ()))


def pytest_sessionfinish(session):
    config = session.config
    if hasattr(config, "workeroutput"):
        config.workeroutput["uses"] = set(_seen)
        return
    whole = config.args_source is config.ArgsSource.TESTPATHS and not (config.option.keyword or config.option.lf)
    if config.option.write_reference and _seen:
        _write(_seen if whole else _seen | listed())
    elif whole and (missing := unlisted()):
        message = f"\n{FILE.name} lacks {missing}. Run `uv run pytest --write-reference`."
        config.pluginmanager.get_plugin("terminalreporter").write_line(message, red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
