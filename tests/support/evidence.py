"""A pytest plugin: notes what each action used while the tests ran, and fails a whole run that missed an action."""

from collections import defaultdict
from contextvars import ContextVar
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from gateway.calls.runner import Runner
from gateway.tools.call import Call
from gateway.tools.registry import declared_actions
from tests.support import reference
from tests.support.agents import quickest, succeeded
from tests.support.needs import SHARED
from tests.support.queries import SCHEMAS

_SAMPLED = {"df", "say", "sysctl"}
"""The commands whose parsers the tests run on real output."""

_evidence = defaultdict(set)
_running = ContextVar("running", default=None)


def _dictionary(event):
    name = event.app.name
    if (SHARED / f"reference/sdef/{name.replace(' ', '')}.json").exists():
        return f"a second-hand list of the terms of {name}"
    return f"the dictionary of {name}, and appscript"


def _schema(store, *_):
    known = any(schema for pattern, schema in SCHEMAS.items() if fnmatchcase(store.name, pattern))
    name = next((pattern for pattern in SCHEMAS if fnmatchcase(store.name, pattern)), store.name)
    return f"the real schema of `{name}`" if known else f"no reference for `{name}`"


def _command(program, *_):
    name = Path(program).name
    return f"a sample of the real output of `{name}`" if name in _SAMPLED else f"no reference for `{name}`"


_PHRASES = {
    "hs": lambda *_: "Hammerspoon's API reference",
    "send": _dictionary,
    "script": lambda *_: "no reference for `osascript`",
    "command": _command,
    "query": _schema,
}


def _noting(original, phrase):
    def method(call, *arguments, **options):
        _evidence[_running.get()].add(phrase(*arguments))
        return original(call, *arguments, **options)

    return method


@pytest.fixture(scope="session", autouse=True)
def _gathering_evidence():
    guarded = Runner._guarded

    async def naming(runner, job, *arguments, **options):
        token = _running.set(job.action.full_name)
        try:
            return await guarded(runner, job, *arguments, **options)
        finally:
            _running.reset(token)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Runner, "_guarded", naming)
        for name, phrase in _PHRASES.items():
            patch.setattr(Call, name, _noting(getattr(Call, name), phrase))
        yield


def pytest_addoption(parser):
    parser.addoption("--write-reference", action="store_true", help="after a whole run, rewrite docs/tools.md")
    parser.addoption("--time-actions", action="store_true", help="with -n0, print how long the actions took")


def pytest_terminal_summary(terminalreporter, config):
    if config.option.time_actions and quickest:
        ranked = sorted((seconds * 1000, name) for name, seconds in quickest.items())
        terminalreporter.write_line(f"{len(ranked)} actions: median {ranked[len(ranked) // 2][0]:.1f} ms. The slowest:")
        for milliseconds, name in ranked[:-31:-1]:
            terminalreporter.write_line(f"{milliseconds:8.1f} ms  {name}")


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    output = getattr(node, "workeroutput", {})
    succeeded.update(output.get("succeeded", ()))
    for name, phrases in output.get("evidence", {}).items():
        _evidence[name].update(phrases)


def never_succeeded(names):
    return [action.full_name for action in declared_actions() if action.supported and action.full_name not in names]


def pytest_sessionfinish(session):
    config = session.config
    if hasattr(config, "workeroutput"):
        config.workeroutput.update(
            succeeded=set(succeeded), evidence={key: value for key, value in _evidence.items() if key}
        )
        return
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    chosen = config.args_source is not config.ArgsSource.TESTPATHS or config.option.keyword or config.option.lf
    if chosen or config.option.collectonly:
        return
    if config.option.write_reference:
        reference.PAGE.write_text(reference.render(_evidence), encoding="utf-8")
    if session.exitstatus == 0 and not reporter.stats.get("skipped") and (missed := never_succeeded(succeeded)):
        reporter.write_line(f"\nNo test ran these actions to success: {', '.join(missed)}", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
