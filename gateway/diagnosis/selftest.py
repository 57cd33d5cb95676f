"""`selftest`: the gateway's terms against the installed dictionaries, the service's trial run, and the report."""

import platform
import sqlite3
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Any

from gateway.diagnosis.findings import Finding
from gateway.diagnosis.uses import load_uses
from gateway.store import Store
from gateway.workers.applescript import App
from gateway.workers.applescript.failures import Refusal, Unsupported
lazy from gateway.workers.applescript.backend import RealApps

SECONDS = 3600
Findings = dict[str, list[Finding]]


def selftest(store: Store, writes: bool, tools: list[str]) -> Findings:
    asked = store.errands.ask("selftest", SECONDS, writes=writes, tools=tools)
    tried = {group: [Finding(**each) for each in found] for group, found in asked.items()}
    if store.state.get("kind") == "demo" or sys.platform != "darwin":
        absent = "The apps' installed dictionaries are absent here. Only a real Mac has them."
        return {"Dictionaries": [Finding(app, "unchecked", absent) for app in load_uses()["apps"]], **tried}
    # Reading a dictionary needs no permission, so this need not be the service's process.
    return {"Dictionaries": dictionaries(RealApps().lacking), **tried}


def dictionaries(lacking: Callable[[App, Mapping[str, list[str]]], list[str]]) -> list[Finding]:
    found = []
    for app, about in load_uses()["apps"].items():
        try:
            missing = lacking(App(app, about["bundle_id"]), about["terms"])
        except Refusal:
            found.append(Finding(app, "unchecked", "It is not installed."))
        except (Unsupported, SyntaxError) as error:
            found.append(Finding(app, "failed", f"Its dictionary cannot be read ({type(error).__name__})."))
        else:
            whole = f"All {sum(map(len, about['terms'].values()))} terms are there."
            found.append(
                Finding(app, "failed", f"It lacks {', '.join(missing)}.") if missing else Finding(app, "passed", whole)
            )
    return found


def summary(findings: Findings, simulated: bool) -> dict[str, Any]:
    counts = Counter(each.state for group in findings.values() for each in group)
    system = f"macOS {platform.mac_ver()[0]}" if sys.platform == "darwin" else platform.system()
    return {
        "verdict": "failed" if counts["failed"] else "incomplete" if counts["unchecked"] else "passed",
        "simulated": simulated,
        "counts": {state: counts[state] for state in ("passed", "failed", "unchecked")},
        "versions": f"mac-gateway {version('mac-gateway')}, {system} on {platform.machine()}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}",
    }


def headline(about: dict[str, Any]) -> str:
    counts = ", ".join(f"{count} {state}" for state, count in about["counts"].items())
    caveat = " This was the demo's simulated Mac, which says nothing about a real one." if about["simulated"] else ""
    return f"Selftest {about['verdict']}: {counts}.{caveat}"


def report(findings: Findings, about: dict[str, Any]) -> str:
    lines = ["# mac-gateway selftest", "", headline(about), "", about["versions"]]
    for group, found in findings.items():
        lines += ["", f"## {group}", "", *(f"- {each.state}: `{each.name}` {each.detail}" for each in found)]
    return "\n".join(lines) + "\n"
