from hypothesis import example, given
from hypothesis import strategies as st

from tests.support.machine import machine

TEXT = st.text(st.characters(codec="utf-8"), min_size=1, max_size=30)


def test_any_value_comes_back_as_it_was(agent):
    me = agent("control")

    @given(TEXT, TEXT | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats(-1e300, 1e300))
    @example('\0"]]\n', "true")
    @example("flag", False)
    def check(key, value):
        me.ok("hs_settings", action="set", key=key, value=value)
        kept = me.ok("hs_settings", action="get", key=key)["value"]
        assert (kept, type(kept)) == (value, type(value))
        assert me.ok("hs_settings", action="list") == {"keys": [key]}
        me.ok("hs_settings", action="delete", key=key)

    check()


def test_an_agent_reaches_neither_anothers_values_nor_the_owners(agent, world):
    machine(world, preferences={"theme": "the owner's"})
    me, other = agent("control"), agent("control")
    me.ok("hs_settings", action="set", key="theme", value="mine")
    assert other.ok("hs_settings", action="list") == {"keys": []}
    for action in ("get", "delete"):
        assert other.error("hs_settings", action=action, key="theme")["code"] == "not_found"
    assert me.ok("hs_settings", action="get", key="theme")["value"] == "mine"
    assert machine(world)["preferences"]["theme"] == "the owner's"


def test_size_and_number_are_capped(agent):
    me = agent("control")
    assert me.error("hs_settings", action="set", key="big", value="é" * 2048)["code"] == "invalid_arguments"
    for number in range(100):
        me.ok("hs_settings", action="set", key=str(number), value=number)
    assert me.error("hs_settings", action="set", key="more", value=1)["code"] == "conflict"
    assert me.ok("hs_settings", action="set", key="7", value="replaced")["value"] == "replaced"
    filled = [me.call("hs_settings", action="set", key=str(number), value="x" * 4000)["status"] for number in range(16)]
    assert filled == ["ok"] * 15 + ["error"]
    assert me.ok("hs_settings", action="get", key="15")["value"] == 15


def test_a_missing_or_stray_argument_is_refused(agent):
    for arguments in ({"action": "get"}, {"action": "set", "key": "k"}, {"action": "delete", "key": "k", "value": 1}):
        assert agent("control").error("hs_settings", **arguments)["code"] == "invalid_arguments"
