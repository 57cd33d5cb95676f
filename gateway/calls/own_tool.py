"""The `gateway` tool, which every agent has."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from gateway import clock
from gateway.calls.approvals import Approvals
from gateway.calls.limits import Limits
from gateway.calls.outcome import Outcome
from gateway.store import Store
from gateway.tools.action import Tool
from gateway.tools.arguments import Name
from gateway.tools.call import Call

MAX_WAIT = 45
"""Some clients give up on a call near 60 seconds."""

gateway = Tool("gateway", "Your access, and calls that answered `pending`.")


@dataclass(slots=True)
class OwnCall(Call):
    store: Store
    approvals: Approvals
    limits: Limits


@gateway.action(None)
async def status(call: OwnCall) -> dict[str, object]:
    """Your tiers, allowance left, and worker health."""
    grant = call.agent.grant
    return {
        "agent": call.agent.name,
        "tiers": grant.scopes,
        "tools": None if grant.tools is None else sorted(grant.tools),
        "expires_at": grant.expires_at and clock.iso(grant.expires_at),
        "dry_run": grant.dry_run or call.settings.dry_run,
        "allowance": call.limits.report(call.agent),
        "open_approvals": [each.id for each in call.store.approvals.open(call.agent.id) if not each.overdue],
        "workers": {name: health.state for name, health in call.mac.health().items()},
    }


@gateway.action(None)
async def wait(call: OwnCall, approval_id: Name, seconds: Annotated[float, Field(ge=0, le=MAX_WAIT)] = 30) -> Outcome:
    """That call's result, or pending again."""
    return await call.approvals.wait(call.agent, approval_id, seconds)


@gateway.action(None)
async def cancel(call: OwnCall, approval_id: Name) -> dict[str, object]:
    """Withdraws a request that has not started."""
    call.approvals.cancel(call.agent, approval_id)
    return {"cancelled": approval_id}
