"""The `gateway` tool, which every agent has."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from gateway import clock
from gateway.calls.approvals import Approvals
from gateway.calls.batch import MAX_STEPS
from gateway.calls.limits import Limits
from gateway.calls.outcome import Outcome
from gateway.errors import CallError
from gateway.rules import describe
from gateway.store import Store
from gateway.store.undo import Undoable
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


class BatchStep(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tool: Name
    arguments: dict[str, Any] = {}


@gateway.action(None)
async def status(call: OwnCall) -> dict[str, object]:
    """Your tiers, allowance left and undoable calls.

    Also the agent's rules, its open requests, and whether each worker is ready.
    """
    agent, grant, store = call.agent, call.agent.grant, call.store
    return {
        "agent": agent.name,
        "tiers": grant.scopes,
        "tools": None if grant.tools is None else sorted(grant.tools),
        "limited_to": {kind: sorted(names) if call.may_read else len(names) for kind, names in grant.places.items()},
        "expires_at": grant.expires_at and clock.iso(grant.expires_at),
        "dry_run": grant.dry_run or call.settings.dry_run,
        "allowance": call.limits.report(agent),
        "open_approvals": [each.id for each in store.approvals.open(agent.id) if not each.overdue],
        "rules": [
            {
                "allows": describe(rule.action, rule.subjects if call.may_read else ()),
                "until": clock.iso(rule.expires_at),
            }
            for rule in store.rules.live(agent.id)
        ],
        "undoable": [
            {"id": change.id, "action": change.action, "at": clock.iso(change.created_at)}
            for change in store.undo.kept(agent.id, most=10)
        ],
        "workers": {name: health.state for name, health in call.mac.health().items()},
    }


@gateway.action(None)
async def wait(call: OwnCall, approval_id: Name, seconds: Annotated[float, Field(ge=0, le=MAX_WAIT)] = 30) -> Outcome:
    """That call's result, or pending again."""
    return await call.approvals.wait(call.agent, approval_id, seconds)


@gateway.action(None)
async def cancel(call: OwnCall, approval_id: Name) -> dict[str, object]:
    """Withdraw a request that has not started."""
    call.approvals.cancel(call.agent, approval_id)
    return {"cancelled": approval_id}


@gateway.action(None)
async def batch(
    call: OwnCall, calls: Annotated[list[BatchStep], Field(min_length=1, max_length=MAX_STEPS)]
) -> list[tuple[str, dict[str, Any]]]:
    """Up to 20 calls in order, with one approval.

    Every step is validated and resolved before any runs, so a step cannot name what an earlier one creates. The
    owner sees them on one page and can untick some. They stop at the first failure, and `steps` has a result for
    each. A batch gains no tier. It counts as one protected request, and each step as a call.
    """
    return [(step.tool, step.arguments) for step in calls]


@gateway.action(None)
async def undo(call: OwnCall, id: Name | None = None) -> Undoable:
    """Take back one of your calls, by default the latest.

    `status` gives the ids. It takes the tier and the approval of the inverse action, works for seven days, and
    answers `conflict` if the thing has changed since.
    """
    change = call.store.undo.get(id) if id else next(iter(call.store.undo.kept(call.agent.id, most=1)), None)
    if change is None or change.agent_id != call.agent.id:
        raise CallError("not_found", "This agent has no such change to undo.", "`status` lists those that it has.")
    if change.status != "kept":
        raise CallError("conflict", "That change has been undone already, or an undo of it was cut short.", "")
    return change
