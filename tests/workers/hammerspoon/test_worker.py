"""The worker, against a peer that the tests script."""

import asyncio
import os
import stat

import pytest

from gateway.errors import LostInFlight
from gateway.workers.hammerspoon import Hammerspoon, link
from gateway.workers.hammerspoon.spoon import SPOON
from gateway.workers.hammerspoon.worker import BACKLOG, MAX_REQUEST, SLOTS, SLOTS_EACH
from tests.support.hammerspoon import on_a_loop, peer, refusal, scripted, until


def start(worker, agent=1, deadline=20, **data):
    return asyncio.create_task(worker.request(agent, "sample.echo", data, deadline))


async def round_trip(worker, spoon):
    request = start(worker, word="fresh")
    frame = await spoon.next_request()
    spoon.say(id=frame["id"], result=frame["data"])
    assert await request == {"word": "fresh"}


@pytest.mark.parametrize("name", ["plain", "with a space", "long" * 40])
@on_a_loop
async def test_the_socket_is_private_replaces_a_stale_file_and_is_removed(tmp_path, name):
    path = tmp_path / name / "hammerspoon.sock"
    path.parent.mkdir()
    path.write_text("stale")
    umask = os.umask(0)
    try:
        async with Hammerspoon(path) as worker, peer(worker):
            real = path.resolve()
            assert stat.filemode(real.stat().st_mode) == "srw-------"
            assert await worker.connected(20)
    finally:
        assert os.umask(umask) == 0
    assert not real.exists()
    assert not any(path.parent.iterdir())


@on_a_loop
async def test_a_worker_that_cannot_listen_says_why_and_listens_once_it_can(tmp_path):
    async with Hammerspoon(tmp_path / "absent" / "hammerspoon.sock") as worker:
        assert (worker.health().state, "No such file" in worker.health().detail) == ("unavailable", True)
        worker.socket.parent.mkdir()
        await until(worker.socket.is_socket)
        async with peer(worker):
            assert await worker.connected(20)


@on_a_loop
async def test_without_hammerspoon_the_owner_is_told_the_fix_and_agents_no_path(tmp_path):
    async with Hammerspoon(tmp_path / "hammerspoon.sock") as worker:
        assert str(SPOON) in worker.health().fix
        assert not await worker.connected(0)
        error = await refusal(start(worker))
        assert error.code == "unavailable"
        assert "/" not in error.message + error.hint


@on_a_loop
async def test_a_spoon_of_another_version_is_named_sent_nothing_and_replaced_by_the_right_one(tmp_path):
    async with Hammerspoon(tmp_path / "hammerspoon.sock") as worker, peer(worker, "0.0.1"):
        await until(lambda: "0.0.1" in worker.health().detail)
        assert (await refusal(start(worker))).code == "unavailable"
        async with peer(worker) as spoon:
            assert await worker.connected(20)
            await round_trip(worker, spoon)


@on_a_loop
async def test_a_second_connection_neither_displaces_the_first_nor_answers_for_it(tmp_path):
    async with scripted(tmp_path) as (worker, first):
        request = start(worker)
        frame = await first.next_request()
        async with peer(worker) as second:
            second.say(id=frame["id"], result="second")
            assert await second.reader.read() == b""
        first.say(id=frame["id"], result="first")
        assert await request == "first"


@on_a_loop
async def test_malformed_frames_are_passed_over(tmp_path):
    async with scripted(tmp_path) as (worker, spoon):
        spoon.writer.write(b'nonsense\n\xff\n\n[]\n7\n{"id":[]}\n{"id":999,"result":1}\n{"id":true,"result":1}\n')
        await round_trip(worker, spoon)
        request = start(worker)
        spoon.say(id=(await spoon.next_request())["id"], error={"code": "invented", "message": "", "hint": ""})
        assert isinstance(await refusal(request), LostInFlight)


@on_a_loop
async def test_frames_are_bounded_both_ways(tmp_path, monkeypatch):
    monkeypatch.setattr(link, "MAX_ANSWER", 1000)
    async with scripted(tmp_path) as (worker, spoon):
        for value in ("x" * MAX_REQUEST, "\ud800", 2**70):
            assert (await refusal(start(worker, value=value))).code == "invalid_arguments"
        request = start(worker)
        await spoon.next_request()
        spoon.writer.write(b"x" * 1001)
        assert (await refusal(request)).cause == "unavailable"


@on_a_loop
async def test_an_unanswered_request_is_lost_and_its_late_answer_goes_to_nobody(tmp_path):
    async with scripted(tmp_path) as (worker, spoon):
        error = await refusal(start(worker, deadline=0.1))
        assert (error.code, error.cause) == ("outcome_unknown", "timeout")
        spoon.say(id=(await spoon.next_request())["id"], result="late")
        await round_trip(worker, spoon)


@on_a_loop
async def test_while_the_heartbeat_is_unanswered_it_is_busy_and_nothing_is_sent(tmp_path):
    async with scripted(tmp_path) as (worker, spoon):
        await until(lambda: worker.health().state == "busy")
        assert (await refusal(start(worker, deadline=0.05))).code == "timeout"
        await round_trip(worker, spoon)
        assert worker.health().state == "ready"


@on_a_loop
async def test_one_agents_backlog_is_bounded_and_does_not_hold_up_another(tmp_path):
    async with scripted(tmp_path) as (worker, spoon):
        greedy = [start(worker, who="greedy") for _ in range(SLOTS_EACH + BACKLOG)]
        assert (await refusal(start(worker))).code == "unavailable"
        modest, order = start(worker, agent=2, who="modest"), []
        for _ in range(len(greedy) + 1):
            frame = await spoon.next_request()
            order.append(frame["data"]["who"])
            spoon.say(id=frame["id"], result=frame["data"]["who"])
        assert order.index("modest") <= SLOTS_EACH + 1
        assert await asyncio.gather(modest, *greedy) == ["modest"] + ["greedy"] * len(greedy)


@on_a_loop
async def test_a_disconnect_loses_what_was_sent_and_plainly_refuses_the_rest(tmp_path):
    async with scripted(tmp_path) as (worker, spoon):
        requests = [start(worker) for _ in range(SLOTS_EACH + 2)]
        await spoon.next_request()
        spoon.writer.close()
        assert [(await refusal(each)).code for each in requests] == ["outcome_unknown"] * SLOTS_EACH + [
            "unavailable"
        ] * 2
        async with peer(worker) as again:
            assert await worker.connected(20)
            await round_trip(worker, again)


@on_a_loop
async def test_one_agents_slow_operations_leave_room_for_another(tmp_path):
    async with scripted(tmp_path) as (worker, spoon), asyncio.timeout(10):
        slow = [start(worker, who="slow") for _ in range(SLOTS * 2)]
        other = start(worker, agent=2, who="other")
        while (frame := await spoon.next_request())["data"]["who"] == "slow":
            pass
        spoon.say(id=frame["id"], result="served")
        assert await other == "served"
        assert not any(each.done() for each in slow)
    await asyncio.gather(*slow, return_exceptions=True)
