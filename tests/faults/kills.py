"""kill -9 and SIGTERM at random moments, while agents ask and the owner approves, denies and revokes."""

import itertools
import os
import random
import re
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx2

from gateway.agents import Grant, Tier
from gateway.simulator.events.backend import journal_path
from gateway.store import Store
from tests.faults.rig import Subject, code_of, within
from tests.support.agents import http_client
from tests.support.notes import sent_mail
from tests.support.owner import signed_in

MARK = re.compile(r"mark-\d+-")


class Load:
    """Each change carries a mark, which the simulated Mac keeps each time that it is made."""

    def __init__(self, trial, subject):
        self.trial, self.subject = trial, subject
        self.requests, self.decisions, self.acknowledged, self.revoked = {}, {}, set(), []
        self.answers = Counter()
        self._numbers = itertools.count()
        journal_path(subject.world).write_bytes(b"")
        self.sign_in()

    def sign_in(self):
        self.owner = signed_in(self.subject)

    @contextmanager
    def running(self):
        def repeat(job, me, chance):
            with Store(self.subject.home) as store:
                while not over.is_set():
                    with suppress(httpx2.TransportError):
                        job(me, chance, store)
                    over.wait(chance.uniform(0, 0.3 if job == self._revoke else 0.05))

        over, jobs = threading.Event(), (self._mail, self._lua, self._write, self._read, self._revoke)
        with ThreadPoolExecutor(len(jobs)) as pool:
            seeded = [(job, self.subject.agent(), random.Random(self.trial.random.random())) for job in jobs]
            threads = [pool.submit(repeat, *each) for each in seeded]
            try:
                yield
            finally:
                over.set()
        for thread in threads:
            thread.result()

    def _mark(self):
        return f"mark-{next(self._numbers)}-"

    def _mail(self, me, chance, store):
        mark = self._mark()
        self._ask(me, chance, store, mark, "apple_mail.send", to="someone@example.com", subject=mark, body="Sample")

    def _lua(self, me, chance, store):
        mark = self._mark()
        code = f'hs.pasteboard.setContents((hs.pasteboard.getContents() or "") .. "{mark}")'
        self._ask(me, chance, store, mark, "hs_eval", code=code)

    def _write(self, me, chance, store):
        if chance.random() < 0.2 or not self.answers["writes"]:
            self.answers["writes"] += code_of(me.call("apple_reminders.add", text=self._mark())) == "ok"

    def _read(self, me, chance, store):
        self.answers[code_of(me.call(chance.choice(["hs_list_windows", "apple_notes.list", "gateway.status"])))] += 1

    def _ask(self, me, chance, store, mark, action, **arguments):
        for left_over in store.approvals.open(me.record.id):
            me.call("gateway.cancel", approval_id=left_over.id) if left_over.id not in self.decisions else None
        answer = me.call(action, **arguments)
        if answer["status"] != "pending":
            return
        request = self.requests[mark] = answer["approval"]["id"]
        if verb := chance.choice(["approve", "approve", "approve", "deny", None]):
            self.decisions[request] = verb
            # As an impatient owner and agent would, until the gateway answers.
            for _ in range(600):
                with suppress(httpx2.TransportError):
                    if self._post(f"/approvals/{request}/{verb}"):
                        self.acknowledged.add(request)
                    me.call(action, **arguments)
                    break
                if self.subject.process.returncode == 0:
                    break
                time.sleep(0.05)

    def _revoke(self, me, chance, store):
        agent = store.agents.create(self._mark() + "agent", Grant(frozenset({Tier.OBSERVE})))
        token = store.tokens.issue(agent.id, shown=False)[1]
        if self._post(f"/agents/{agent.id}/revoke"):
            self.revoked.append(token)

    def _post(self, path):
        owner = self.owner
        return owner.post(path, data={"csrf": owner.csrf}).status_code == 303

    def runs(self):
        world = self.subject.world
        made = [line for line in journal_path(world).read_text().splitlines() if '"make"' in line]
        return Counter(MARK.findall(f"{made} {world.read('clipboard')}"))

    def judge(self):
        check, store = self.trial.check, self.subject.store
        within(30, lambda: all(each.status == "pending" for each in store.approvals.open()))
        runs, rows, recorded = self.runs(), list(store.audit.read()), {}
        for row in rows:
            for mark in MARK.findall(str(row["arguments"])):
                recorded.setdefault(mark, []).append((row["tool"], row["result"]))
        sent = {each["subject"] for each in sent_mail(self.subject.world)}
        self.trial.figures["mails that failed as drafts"] = 0
        for mark, count in runs.items():
            results = {result for _, result in recorded.get(mark, [])}
            check("nothing runs twice", count == 1, mark)
            # A mail is marked when its draft is made, and one that broke off before it was sent has simply failed.
            unsent = ("apple_mail", "failed") in recorded.get(mark, []) and mark not in sent
            check("what ran is recorded", unsent or results & {"ok", "outcome_unknown"}, (mark, recorded.get(mark)))
            self.trial.figures["mails that failed as drafts"] += unsent
            if not any(tool == "apple_reminders" for tool, _ in recorded.get(mark, [])):
                check("nothing runs unapproved", self.decisions.get(self.requests.get(mark)) == "approve", mark)
        endings = Counter()
        for mark, request in self.requests.items():
            stored = store.approvals.get(request)
            status = stored.status if stored else "forgotten"
            endings[status] += 1
            check("what is reported done was done", status != "done" or runs[mark], mark)
            if request in self.acknowledged:
                kept = ("done", "failed", "unknown") if self.decisions[request] == "approve" else ("denied",)
                check("no decision is lost", status in kept, (mark, status))
        with http_client(self.subject.url) as http:
            for token in self.revoked:
                status = http.post("/mcp", headers={"Authorization": f"Bearer {token}"}, json={}).status_code
                check("no revocation is lost", status == 401, status)
        check("the database is sound", not self.subject.unsoundness(), self.subject.unsoundness())
        check(
            "the load did its work",
            endings["done"] and self.revoked and self.answers["ok"] and self.has_worked(),
            (endings, self.answers),
        )
        self.trial.figures |= {"changes made": len(runs), "requests": dict(endings), "revocations": len(self.revoked)}

    def has_worked(self):
        return (
            self.revoked
            and self.answers["writes"]
            and Counter(self.decisions.get(each) for each in list(self.acknowledged))["approve"] >= 4
        )


def kills(trial):
    with Subject(trial, MAC_GATEWAY_ENABLE_UNSAFE="1") as subject:
        load, times = Load(trial, subject), trial.size(2, 200)
        victims = ["gateway", "events", "hammerspoon"] * times
        trial.random.shuffle(victims)
        with load.running():
            within(30, load.has_worked)
            for victim in victims:
                time.sleep(trial.random.uniform(0, trial.size(0.3, 0.6)))
                if victim == "gateway":
                    subject.kill()
                    subject.start()
                    load.sign_in()
                else:
                    trial.check("workers come back", within(30, lambda: _kill_one(trial, subject, victim)), victim)  # noqa: B023
        load.judge()
        trial.figures["kills of each"] = times


def _kill_one(trial, subject, kind):
    with suppress(IndexError, ProcessLookupError):
        os.kill(trial.random.choice(subject.workers(kind)), signal.SIGKILL)
        return True


def drains(trial):
    with Subject(trial, MAC_GATEWAY_ENABLE_UNSAFE="1") as subject:
        load, slowest = Load(trial, subject), 0
        for _ in range(times := trial.size(1, 20)):
            with load.running():
                within(30, load.has_worked)
                second = subject.start_another()
                trial.check("a second gateway refuses to start", "already running" in second, second)
                time.sleep(trial.random.uniform(0, 0.3))
                started = time.monotonic()
                subject.process.terminate()
                trial.check("SIGTERM ends it cleanly", subject.process.wait(60) == 0, subject.log.read_text())
                slowest = max(slowest, time.monotonic() - started)
            cut = [row for row in subject.store.audit.read() if row["result"] in ("running", "outcome_unknown")]
            trial.check("SIGTERM cuts no change short", not cut, cut)
            subject.stop()
            subject.start()
            load.sign_in()
        load.judge()
        trial.figures |= {"SIGTERMs": times, "slowest exit, s": round(slowest, 2)}
