"""A full disk, and a database that another process keeps locked."""

import itertools
import shutil
import signal
import sqlite3
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from gateway.simulator.events.backend import journal_path
from tests.faults.rig import Subject, code_of, within
from tests.support.notes import ask_to_mail, sent_mail
from tests.support.owner import signed_in


@contextmanager
def _locked(subject):
    with closing(sqlite3.connect(subject.home / "gateway.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def _unwritable(subject):
    subject.process.send_signal(signal.SIGUSR1)
    yield
    subject.process.send_signal(signal.SIGUSR2)


@contextmanager
def _full(subject):
    subject.store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # Or writes would go on in the room that it has.
    with tempfile.TemporaryFile(dir=subject.home, buffering=0) as ballast:
        with suppress(OSError):
            while ballast.write(bytes(4096)):
                pass
        yield


def disk(trial):
    faults = {"locked": _locked, "unwritable": _unwritable}
    with ExitStack() as stack:
        if trial.small_disk:
            assert shutil.disk_usage(trial.small_disk).total <= 2**26, "only a disk of 64 MB or less is filled"
            state = stack.enter_context(tempfile.TemporaryDirectory(dir=trial.small_disk))
            (trial.folder / "state").symlink_to(Path(state))
            faults["full"] = _full
        subject = stack.enter_context(Subject(trial))
        me, owner, numbers = subject.agent(), signed_in(subject), itertools.count()
        journal = journal_path(subject.world)

        def change():
            return code_of(me.call("apple_reminders.add", text=f"Sample {next(numbers)}"))

        def approve():
            return owner.post(f"/approvals/{request.id}/approve", data={"csrf": owner.csrf}).status_code

        change()
        for sent, (name, fault) in enumerate(list(faults.items()) * trial.size(1, 10), 1):
            request = ask_to_mail(me, f"Sample {sent}")
            with fault(subject):
                within(5, lambda: code_of(me.call("hs_health")) != "ok")
                journal.write_bytes(b"")
                started, codes = time.monotonic(), {change() for _ in range(10)}
                each = (time.monotonic() - started) / 10
                refused = codes == {"unavailable"} and approve() == 503 and b'"make"' not in journal.read_bytes()
                trial.check("changes are refused", refused, (name, codes))
                trial.check("refusals do not wait", each < 0.4, (name, each))
            started = time.monotonic()
            resumed = within(5, lambda: change() == "ok")
            took = time.monotonic() - started
            trial.check("service resumes", resumed and approve() == 303 and request.wait()["status"] == "ok", name)
            trial.check("nothing runs twice", len(sent_mail(subject.world)) <= sent, name)
            trial.figures[name] = f"refused in {each * 1000:.0f} ms, resumed in {took * 1000:.0f} ms"
            if trial.failures:
                break
        trial.check("the database is sound", not subject.unsoundness(), subject.unsoundness())
