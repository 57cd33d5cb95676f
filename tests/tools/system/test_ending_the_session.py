"""`apple_system`'s `shutdown`, `restart` and `logout`."""

from tests.support.hammerspoon import eventually

ENDINGS = ["shutdown", "restart", "logout"]


def requests(world):
    return world.read("desktop")["session"]["requests"]


def test_they_are_blocked_by_default(start_gateway):
    me = start_gateway().agent()
    assert [me.error(f"apple_system.{name}")["code"] for name in ENDINGS] == ["blocked"] * 3


def test_once_unblocked_and_approved_each_answers_and_then_acts(agent, world):
    me = agent("protected")
    for name in ENDINGS:
        assert me.approved(f"apple_system.{name}")["requested"] == name
        assert name not in requests(world)
    eventually(lambda: requests(world) == ENDINGS)


def test_a_missing_permission_is_an_error_and_not_a_silent_nothing(agent, world):
    with world.edit("desktop") as desktop:
        desktop["permissions"]["automation"] = False
    assert agent("protected").ask("apple_system.restart").approve()["error"]["code"] == "permission_needed"
