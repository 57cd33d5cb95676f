"""Limits, rules and undo, as the owner uses them."""

from gateway import clock
from gateway.calls.standing import add_standing_rule


def limits(**kinds):
    """For `agent(places=…)`. Each value is one name or several."""
    return {kind: frozenset([names] if isinstance(names, str) else names) for kind, names in kinds.items()}


def allow(me, action, expires="1h", **subjects):
    typed = {kind: list(names) for kind, names in limits(**subjects).items()}
    return add_standing_rule(me.gateway.store, me.record, action, typed, expires)


def approve_for(request, seconds):
    gateway, until = request.agent.gateway, clock.now() + seconds
    gateway.on_loop(lambda: gateway.app.store.approvals.decide(request.id, True, "in a test", allow_until=until))
    return request.wait()


def undo_all(me):
    """Why each change, latest first, could not be undone. None for one that was."""
    gateway, ids = me.gateway, [change.id for change in me.gateway.store.undo.kept(me.record.id)]
    return [each["problem"] for each in gateway.on_loop(lambda: gateway.app.for_owner.undo(ids))]


def files(world):
    """Every file and folder on the Desktop and in Documents, Downloads and Pictures."""
    found = (
        path for root in ("Desktop", "Documents", "Downloads", "Pictures") for path in (world.home / root).rglob("*")
    )
    return {str(path.relative_to(world.home)): path.is_file() and path.read_bytes() for path in found}
