import re
import sqlite3
import time
from contextlib import closing

import pytest

from gateway import clock
from gateway.store import Store
from gateway.store.deadlines import MOVED
from tests.support.gateways import ThreadGateway
from tests.support.notes import ask_to_mail
from tests.support.owner import signed_in

DAY = 86400
NOT_DEADLINES = {
    "agents.created_at",
    "audit.duration_ms",
    "audit.ts",
    "oauth_assertions.expires_at",  # By the client's clock. Moving it back would allow a replay.
    "passkeys.created_at",
    "passkeys.last_used_at",
    "push_subscriptions.created_at",
    "rules.created_at",
    "tallies.last_ts",
    "tokens.created_at",
    "tokens.first_used_at",
}


class Clocks:
    def __init__(self):
        self.set_by = self.passed = self.uptime_lost = 0

    def now(self):
        return time.time() + self.passed + self.set_by

    def readings(self):
        return self.now(), time.monotonic() + 9 * DAY + self.passed - self.uptime_lost


@pytest.fixture
def clocks(monkeypatch):
    """Only the gateways that the test starts can tell that these are set."""
    clocks = Clocks()
    monkeypatch.setattr(clock, "now", clocks.now)
    monkeypatch.setattr(clock, "readings", clocks.readings)
    return clocks


def test_every_stored_time_is_moved_or_is_known_to_be_no_deadline(tmp_path):
    query = "SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
    with Store(tmp_path) as store:
        times = {
            f"{table}.{column}"
            for table, column, kind in store.db.execute(query)
            if kind == "REAL" or re.search("_at$|_by$|until|expir|deadline", column)
        }
    assert times - NOT_DEADLINES == {f"{table}.{column}" for table, columns in MOVED.items() for column in columns}


def test_setting_the_clock_back_extends_nothing_and_locks_nobody_out(clocks, start_gateway):
    own = start_gateway()
    store, soon = own.store, clock.now() + 100
    brief, limited, me, owner = own.agent(expires_at=soon), own.agent(calls_per_minute=1), own.agent(), signed_in(own)
    token = store.tokens.issue(me.record.id, shown=False, expires_at=soon)[1]
    store.rules.add(me.record.id, "apple_notes.delete", [], soon)
    link, request = store.sign_in.new_link(own.url).partition("=")[2], ask_to_mail(me)
    limited.ok("hs_health")
    presence = own.app.site.presence

    clocks.set_by = -400 * DAY
    assert brief.ok("hs_health")
    assert store.tokens.authenticate(token)
    assert store.rules.live()
    assert ask_to_mail(me).id == request.id
    assert limited.error("hs_health")["code"] == "rate_limited"
    assert own.app.site.presence is not presence
    assert "went back" in owner.get("/activity").text

    clocks.passed = 121
    assert brief.post("tools/list").status_code == 401
    assert (store.tokens.authenticate(token), store.rules.live(), store.sign_in.redeem(link)) == (None, [], None)
    assert limited.ok("hs_health")
    assert request.stored.standing == "pending"
    clocks.passed = 1801
    assert request.wait(0)["error"]["code"] == "expired"
    assert owner.get("/sign-in/state").json() == {"signedIn": True}
    clocks.passed = 31 * DAY
    assert owner.get("/sign-in/state").json() == {"signedIn": False}


def test_nobody_is_served_while_deadlines_cannot_be_moved(clocks, start_gateway):
    own = start_gateway()
    me = own.agent(expires_at=clock.now() - 1)
    with closing(sqlite3.connect(own.home / "gateway.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        clocks.set_by = -DAY
        assert me.post("tools/list").status_code == 503
    assert me.post("tools/list").status_code == 401


@pytest.mark.parametrize(
    ("set_by", "restarted", "left"), [(-DAY, False, 1000), (-500, False, 1000), (0, True, 1000), (-DAY, True, 1900)]
)
def test_a_step_while_the_gateway_is_down_is_noticed(clocks, tmp_path, set_by, restarted, left):
    with ThreadGateway(tmp_path) as own:
        agent_id = own.agent(expires_at=clock.now() + 2000).record.id
    clocks.passed, clocks.set_by = 1000, set_by
    if restarted:
        # It has been up for 100 of the 1,000 seconds, and no clock can vouch for the rest.
        clocks.uptime_lost = clocks.readings()[1] - 100
    with ThreadGateway(tmp_path) as own:
        assert own.store.agents.get(agent_id).grant.expires_at - clock.now() == pytest.approx(left, abs=60)
