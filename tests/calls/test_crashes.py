import signal
from contextlib import suppress

import httpx2
import pytest

from tests.support.agents import Request, expect
from tests.support.gateways import ProcessGateway
from tests.support.notes import ask_to_mail, sent_mail
from tests.support.owner import signed_in


@pytest.mark.parametrize(
    ("crash_at", "sent_before", "ending"),
    [
        ("before:add", 0, "ok"),
        ("after:add", 0, "ok"),
        ("before:decide", 0, "ok"),
        ("after:decide", 0, "ok"),
        ("before:start", 0, "ok"),
        ("after:start", 0, "outcome_unknown"),
        ("before:finish", 1, "outcome_unknown"),
        ("after:finish", 1, "ok"),
    ],
)
def test_after_kill_9_at_any_step_nothing_is_lost_or_run_twice(tmp_path, crash_at, sent_before, ending):
    with ProcessGateway(tmp_path, ("-m", "tests.support.crashing"), CRASH_AT=crash_at) as demo:
        me, owner = demo.agent(calls_per_minute=30, protected_per_minute=5), signed_in(demo)
        me.ok("apple_volume.get")
        with suppress(httpx2.TransportError):
            owner.post(f"/approvals/{ask_to_mail(me).id}/approve", data={"csrf": owner.csrf})
        assert demo.process.wait(30) == -signal.SIGKILL
        demo.stop()
        assert len(sent_mail(demo.world)) == sent_before
        stored = demo.store.approvals.recent(9)
        assert len(stored) == (crash_at != "before:add")

        demo.start()
        used = {name: each["used"] for name, each in me.ok("gateway.status")["allowance"].items()}
        assert (used["calls"], used["protected"]) == (1 + len(stored), len(stored))
        request = Request(me, "apple_mail.send", {"id": stored[0].id, "url": ""}) if stored else ask_to_mail(me)
        if crash_at in ("before:add", "after:add", "before:decide"):
            assert ask_to_mail(me).id == request.id
            assert sent_mail(demo.world) == []
            request.approve()
        answer = request.wait()
        assert answer.get("error", {"code": "ok"})["code"] == ending
        assert len(sent_mail(demo.world)) == (1 if ending == "ok" else sent_before)
        assert [row["result"] for row in me.audit() if row["tool"] == "apple_mail"][-2:] == ["approved", ending]
        assert demo.store.db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"


def test_an_approval_given_while_the_gateway_is_down_runs_when_it_returns(tmp_path):
    with ProcessGateway(tmp_path) as demo:
        me = demo.agent(calls_per_minute=1)
        request = ask_to_mail(me)
        demo.kill()
        assert "not running" in demo.command("approvals", "approve", request.id).stdout
        demo.start()
        expect("ok", request.wait())
        assert len(sent_mail(demo.world)) == 1
        assert me.error("apple_volume.get")["code"] == "rate_limited"
