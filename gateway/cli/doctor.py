"""`doctor` and `selftest`."""

import sys
from dataclasses import asdict
from pathlib import Path

from gateway.cli.common import Commands, Options, command, one_line, open_store, print_json, whole
from gateway.errors import OwnerError
from gateway.home import server_is_running, state_folder
lazy from gateway.diagnosis import selftest as work
lazy from gateway.diagnosis.doctor import examine
lazy from gateway.install.steps import agrees, naming_file_errors

_CONSENT = "Also make and remove a scratch note, reminder, event, contact and folder?"


def add_commands(commands: Commands) -> None:
    command(commands, "doctor", doctor, as_json=True).add_argument(
        "--silence", metavar="SECONDS", type=whole(1), default=0, help="also see if an answer this slow gets through"
    )
    parser = command(commands, "selftest", selftest, as_json=True)
    parser.add_argument("--writes", action="store_true", help="also make and remove a few scratch items")
    parser.add_argument("--tool", metavar="NAME", nargs="+", action="extend", default=[], help="run only these")
    parser.add_argument("--report", metavar="FILE", type=Path, help="default: selftest.md in the state folder")


def doctor(options: Options) -> int:
    """Check the service, its permissions and its tunnel, and give each fault its fix."""
    with naming_file_errors():
        groups = examine(state_folder(), options.silence)
    checks = [{"group": group, **asdict(check)} for group, found in groups.items() for check in found]
    faults, warnings = (sum(check["state"] == state for check in checks) for state in ("fault", "warning"))
    if options.json:
        print_json({"ok": not faults, "checks": checks})
        return int(bool(faults))
    for group, found in groups.items():
        print(group)
        for check in found:
            print(f"  {check.state:<8} {check.name}: {one_line(check.detail)}")
            for line in check.fix.splitlines() if check.state != "ok" else []:
                print(f"{'':11}{one_line(line)}")
    print(f"\nFaults: {faults}. Warnings: {warnings}.")
    return int(bool(faults))


def selftest(options: Options) -> int:
    """Check the gateway against this Mac's apps, and write a report that holds no personal data."""
    if not server_is_running(state_folder()):
        raise OwnerError(f"No gateway is running on {state_folder()}. Run `mac-gateway setup`, or start the demo.")
    path = options.report or state_folder() / "selftest.md"
    if not path.parent.is_dir() or path.is_dir():
        raise OwnerError(f"--report cannot be {path}: it should be a file in a folder that exists.")
    print("This runs the read-only actions. Apps may open, and macOS may ask for permissions.", file=sys.stderr)
    writes = options.writes or (not options.json and agrees(_CONSENT, default=False))
    with open_store() as store:
        findings = work.selftest(store, writes, options.tool)
        about = work.summary(findings, simulated=store.state.get("kind") == "demo")
    with naming_file_errors():
        path.write_text(work.report(findings, about), encoding="utf-8")
    if options.json:
        print_json(about | {"findings": [{"group": name, **asdict(f)} for name in findings for f in findings[name]]})
    else:
        for group, found in findings.items():
            print(f"{group}: {sum(each.state == 'passed' for each in found)} of {len(found)} passed")
            for state, detail in dict.fromkeys((each.state, each.detail) for each in found if each.state != "passed"):
                names = ", ".join(each.name for each in found if (each.state, each.detail) == (state, detail))
                print(one_line(f"  {state}: {names}. {detail}"))
        print(f"\n{work.headline(about)}\nThe report is {path}")
    return int(about["verdict"] == "failed")
