"""The shipped Spoon, under real Lua and over the real socket."""

import asyncio

import orjson
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lupa.lua54 import LuaError, LuaRuntime

from gateway.workers.hammerspoon import Hammerspoon
from gateway.workers.hammerspoon.spoon import SPOON
from tests.support.hammerspoon import furnished, on_a_loop, refusal, simulated, simulator, until

NUDGE = "local out = hs.audiodevice.defaultOutputDevice() out:setOutputVolume(out:outputVolume() + 1) "
TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from('\0"\\\n\r]u\ufeff\u2028🎉'))
VALUES = st.recursive(
    TEXT | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(-1e15, 1e15),
    lambda values: st.lists(values | st.none(), max_size=4) | st.dictionaries(TEXT, values, max_size=4),
)


def volume(world):
    return round(world.read("desktop")["audio"]["devices"][0]["output"]["volume"])


@pytest.fixture(scope="module")
def codec():
    return LuaRuntime(encoding=None).execute((SPOON / "json.lua").read_bytes())


@settings(max_examples=200)
@given(VALUES)
@example({"list": [], "object": {}, "holes": [None, False, None], "text": '\0"\\u0000\n]]🎉'})
def test_any_value_survives_the_spoons_json(codec, value):
    through = codec[b"encode"](codec[b"decode"](orjson.dumps([value])))
    assert orjson.loads(through) == [value]
    assert b"\n" not in through


def test_the_spoons_json_mends_bad_utf8_and_joins_surrogates(codec):
    assert orjson.loads(codec[b"encode"](b"a\xffb\xed\xa0\x80")) == "a\ufffdb\ufffd\ufffd\ufffd"
    assert codec[b"decode"](rb'"\ud83c\udf89"').decode() == "🎉"


@pytest.mark.parametrize("text", [b"", b"{", b'{"a"}', b"[1,]", b'"open', b"[1} ", b"1 2", b"nope", rb'"\x"'])
def test_the_spoons_json_refuses_what_is_malformed(codec, text):
    with pytest.raises(LuaError, match="malformed JSON"):
        codec[b"decode"](text)


@on_a_loop
async def test_the_lines_that_health_gives_connect_from_an_awkward_folder_without_allowing_eval(tmp_path):
    folder = tmp_path / ('é "state" \\ ' + "long" * 30)
    folder.mkdir()
    async with Hammerspoon(folder / "hammerspoon.sock") as worker:
        world = furnished(tmp_path, "\n".join(worker.health().fix.splitlines()[-2:]))
        with simulator(world, worker.socket):
            assert await worker.connected(20)
            error = await refusal(worker.request(1, "hammerspoon.eval", {"code": NUDGE, "seconds": 5}, 20))
    assert (error.code, "allowEval = true" in error.hint, volume(world)) == ("not_allowed", True, 50)


@on_a_loop
async def test_simultaneous_and_large_requests_each_get_their_own_answer(tmp_path):
    async with simulated(tmp_path) as rig:
        assert await asyncio.gather(*(rig.lua(str(n), agent=n % 10) for n in range(200))) == list(range(200))
        assert await rig.lua(f"string.rep('{'é' * 100_000}', 20)") == "é" * 2_000_000


@on_a_loop
async def test_unknown_operations_and_unexpected_errors_are_answered_and_service_goes_on(tmp_path):
    async with simulated(tmp_path) as rig:
        for operation in ("absent.list", "windows.absent", "../json.encode", ""):
            assert (await refusal(rig.request(operation))).code == "unsupported"
        error = await refusal(rig.request("windows.layout"))
        assert (error.code, "edges" in error.private, "edges" in error.message) == ("failed", True, False)
        assert await rig.lua("1 + 1") == 2


@on_a_loop
async def test_a_request_stuck_behind_a_blocked_eval_does_not_act_after_its_deadline(tmp_path):
    async with simulated(tmp_path) as rig:
        blocked = asyncio.create_task(rig.lua("hs.timer.usleep(700000)"))
        stuck = asyncio.create_task(rig.request("audio.set", direction="output", volume=5, deadline=0.2))
        await until(lambda: rig.worker.health().state == "busy")
        await refusal(stuck)
        await blocked
        assert (await rig.request("audio.get", direction="output"))["volume"] == 50
        assert rig.worker.health().state == "ready"


@on_a_loop
async def test_a_crash_in_mid_call_is_an_unknown_outcome_and_is_not_repeated(tmp_path):
    async with simulated(tmp_path) as rig:
        call = asyncio.create_task(rig.lua(NUDGE + "hs.timer.usleep(60e6)"))
        await until(lambda: volume(rig.world) == 51)
        rig.process.kill()
        assert (await refusal(call)).code == "outcome_unknown"
        with simulator(rig.world, rig.worker.socket):
            assert await rig.worker.connected(20)
            assert (await rig.request("audio.get", direction="output"))["volume"] == 51


@on_a_loop
async def test_a_reload_in_mid_call_loses_that_call_and_brings_a_fresh_lua_state(tmp_path):
    async with simulated(tmp_path) as rig:
        with rig.world.edit("desktop") as desktop:
            desktop["windows"][0]["lag"] = 60
        settling = asyncio.create_task(rig.request("windows.layout", edges=[0, 0, 1, 1]))
        reload = asyncio.create_task(rig.lua("marker = 1 hs.reload()"))
        assert (await refusal(settling)).code == "outcome_unknown"
        await reload
        assert await rig.worker.connected(20)
        assert await rig.lua("marker == nil") is True


@on_a_loop
async def test_the_spoon_finds_a_gateway_that_starts_later_or_starts_again(tmp_path):
    socket = tmp_path / "hammerspoon.sock"
    with simulator(furnished(tmp_path), socket):
        for _ in range(2):
            async with Hammerspoon(socket) as worker:
                assert await worker.connected(20)
                assert (await worker.request(1, "hammerspoon.health", {}, 20))["screens"] == 2


@on_a_loop
async def test_sockets_that_could_not_connect_are_collected(tmp_path):
    code = """
        local new, made = hs.socket.new, setmetatable({}, { __mode = "k" })
        hs.socket.new = function(callback) local socket = new(callback) made[socket] = true return socket end
        local other = assert(loadfile(spoon.MacGateway.spoonPath .. "init.lua"))()
        other.spoonPath = spoon.MacGateway.spoonPath
        for _ = 1, 10 do other:start({ socket = hs.configdir .. "/init.lua" }) end
        collectgarbage() collectgarbage()
        local kept = 0
        for _ in pairs(made) do kept = kept + 1 end
        return kept
    """
    async with simulated(tmp_path) as rig:
        assert await rig.lua(code) == 1
