"""A pytest plugin: each Apple event that a test causes on `world` must pass the real dictionaries and appscript.

Also what tests use to arrange and observe simulated apps.
"""

from contextlib import contextmanager

import orjson
import pytest

from gateway.simulator.events.backend import journal_path
from gateway.simulator.events.objects import CONDITIONS, Node, document_name
from gateway.workers.applescript.wire import decode
from tests.support.apple.check import build, check_terms

_passed = set()


def arrange(world, app, **conditions):
    """Sets any of `installed`, `running`, `permitted`, `hangs` and `ignores_writes`."""
    assert conditions.keys() <= CONDITIONS.keys()
    with world.edit(document_name(app)) as document:
        document.update(conditions)


def objects(world, app):
    """The app's root object, as it is now."""
    return Node(world.read(document_name(app))["root"])


@contextmanager
def editing(world, app):
    """The app's root object, to change as the owner would."""
    with world.edit(document_name(app)) as document:
        yield Node(document["root"])


def sent(world, command=None):
    """The events that have reached an app during this test."""
    events = [decode(each) for each in _journal(world)]
    return [event for event in events if command in (None, event.command)]


def check_journal(world):
    fresh = {shape: each for each in _journal(world) if (shape := repr(_shape(each))) not in _passed}
    for check in (check_terms, build):
        for data in fresh.values():
            event = decode(data)
            try:
                check(event)
            except Exception as error:
                error.add_note(f"in {event!r:.2000}")
                raise
    _passed.update(fresh)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    world = getattr(item, "funcargs", {}).get("world")
    if world is None:
        return (yield)
    world.folder.mkdir(parents=True, exist_ok=True)
    journal_path(world).write_bytes(b"")
    result = yield
    check_journal(world)
    return result


def _journal(world):
    # A line that is still being written has no end yet.
    return [orjson.loads(line) for line in journal_path(world).read_bytes().split(b"\n")[:-1]]


def _shape(data):
    """An event without its particular ids, names and texts, so that each kind of event is checked once."""
    match data:
        case {"event": [app, command, *rest]}:
            return app, command, _shape(rest)
        case {"ref": [app, path]}:
            return app, [(form, _shape(key) if form in ("id", "name", "whose") else key) for form, key in path]
        case {"test": [operator, operands]}:
            return operator, _shape(operands)
        case {"record": fields}:
            return {name: _shape(each) for name, each in fields.items()}
        case {"term": _} | {"kind": _}:
            return data
        case dict():
            return list(data)
        case list():
            return [_shape(each) for each in data]
    return type(data).__name__
