"""The simulated Hammerspoon keeps the real one's quirks, and keeps Lua away from the host."""

import asyncio
import socket

import pytest

from tests.support.hammerspoon import eventually, on_a_loop, refusal, simulated, until


@pytest.fixture
def lua(agent):
    me = agent("unsafe")
    return lambda code: me.approved("hs_eval", code=code)["value"]


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("hs.json.encode({})", "[]"),
        (r"hs.json.encode({ 'a\0\xff' })", '["a∅\ufffd"]'),
        ("hs.json.encode({ 1, key = 2 })", None),
        ("hs.json.decode('[1, null, 2]')", [1, 2]),
        ("local both = hs.json.decode('[[1], [1]]') return both[1] == both[2]", True),
        ("hs.application.find('s.f.ri'):name()", "Safari"),
        ("(pcall(hs.window.find, '['))", False),
    ],
)
def test_quirks_are_modelled(lua, code, value):
    assert lua(code) == value


def test_an_animated_window_reports_its_goal_and_then_settles_within_its_limits(lua, world):
    assert lua("hs.window.get(102):setFrame({ x = 0, y = 40, w = 10, h = 10 }):frame().w") == 10
    eventually(lambda: world.read("desktop")["windows"][1]["frame"] == {"x": 0, "y": 40, "w": 600, "h": 400})


def test_a_timer_that_nothing_refers_to_never_fires(lua):
    lua("fired = {} for _, name in ipairs({ 'dropped', 'kept' }) do "
        "held = hs.timer.doAfter(0, function() table.insert(fired, name) end) end")  # fmt: skip
    eventually(lambda: lua("fired"))
    assert lua("fired") == ["kept"]


@pytest.mark.parametrize("name", ["hs.milight", "hs.window.snapshotForID", "hs.window.get(101).tabCount", "io.open"])
def test_an_unmodelled_name_fails_loudly(lua, name):
    assert "is not modelled by the simulator" in lua(f"select(2, pcall(function() return {name} end))")


def test_lua_cannot_reach_the_hosts_files_shell_or_python(lua, tmp_path):
    outside = tmp_path / "outside.lua"
    outside.write_text("return 'reached'")
    attempts = [
        f"io.open('{outside}')",
        f"loadfile('{outside}')",
        f"dofile('{outside}')",
        f"hs.fs.attributes('{outside}', 'size')",
        f"os.remove('{outside}')",
        "os.execute",
        "os.getenv",
        "python",
        "require",
        "package.loadlib",
        "debug.getupvalue",
        "debug.getregistry",
        "load(string.dump(function() end), 'binary', 'b')",
        "type(select(2, pcall(hs.timer.usleep, -1))) ~= 'string'",
    ]
    for attempt in attempts:
        assert lua(f"local ok, got = pcall(function() return {attempt} end) return ok and got or false") is False
    assert outside.exists()


def test_lua_can_connect_to_no_socket_but_the_gateways(lua, tmp_path_factory):
    path = tmp_path_factory.mktemp("s") / "other"
    with socket.socket(socket.AF_UNIX) as other:
        other.bind(str(path))
        other.listen()
        assert lua(f"hs.socket.new(print):connect('{path}'):connected()") is False


@on_a_loop
async def test_it_exits_when_its_input_closes_even_while_lua_is_stuck(tmp_path):
    async with simulated(tmp_path) as rig:
        stuck = asyncio.create_task(rig.lua("while true do end", seconds=600))
        await until(lambda: rig.worker.health().state == "busy")
        rig.process.stdin.close()
        assert (await refusal(stuck)).cause == "unavailable"
        assert rig.process.wait(20) == 0
