"""Sample mail accounts."""

from gateway.simulator.events.objects import Node, install, node
from gateway.simulator.world import World


def _account(name: str, *addresses: str, enabled: bool = True) -> Node:
    properties = {"id": f"sample-{name.lower()}", "name": name, "full name": "Sample Owner", "enabled": enabled}
    return node("account", properties | {"email addresses": addresses})


def fill(world: World) -> None:
    install(
        world,
        "Mail",
        {"can send": True, "always bcc": []},
        _account("Old", "owner@old.example.com", enabled=False),
        _account("Personal", "owner@example.com", "alias@example.com"),
        _account("Work", "owner@work.example.com"),
    )
