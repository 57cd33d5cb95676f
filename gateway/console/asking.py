"""What a request's card says besides its preview: the grants on offer, what led up to it, and how its steps went."""

from dataclasses import dataclass
from datetime import datetime

import orjson

from gateway.console.site import Site
from gateway.console.timeline import named, spelt
from gateway.store.activity import OUTSIDE, REFUSED, is_outside
from gateway.store.approvals import Approval

_SPANS = {"15m": "15 minutes", "1h": "An hour", "today": "Today"}
_UNSAFE_SPANS = {"15m": "15 minutes", "30m": "30 minutes"}
_RESULTS = {"ok": "", "pending": "asked you", "dry_run": "dry run", "outcome_unknown": "outcome not known"}
_RESULTS |= dict.fromkeys(REFUSED, "refused")
_STEPS = {"ok": ("good", "Done"), "skipped": ("plain", "Left out"), "not_run": ("plain", "Not run")}
_GIST = 60


@dataclass(frozen=True, slots=True)
class Earlier:
    at: float
    what: str
    gist: str
    result: str
    outside: bool


def spans(approval: Approval) -> dict[str, str]:
    """For how long calls like this one can be allowed: each span as `parse_expiry` reads it, and in words."""
    if approval.subjects is None:
        return {}
    return _UNSAFE_SPANS if approval.tier == "unsafe" else _SPANS


def earlier_calls(site: Site, approval: Approval) -> list[Earlier]:
    calls = []
    for row in site.store.audit.leading_up_to(approval.agent_id, approval.id, approval.created_at):
        gist = ", ".join(f"{name}: {value}" for name, value in spelt(row["arguments"], row["action"]).items())
        calls.append(
            Earlier(
                datetime.fromisoformat(row["ts"]).timestamp(),
                named(site, row["tool"], row["action"]),
                gist if len(gist) <= _GIST else f"{gist[:_GIST]}…",
                _RESULTS.get(row["result"], "failed"),
                is_outside(row),
            )
        )
    return calls


def read_outside(site: Site, approval: Approval) -> list[str]:
    """From the whole hour, since an agent could push a reading off the list of its last calls by making more."""
    tools = site.store.activity.read_outside(approval.agent_id, approval.created_at - 3600, approval.created_at)
    return list(dict.fromkeys(OUTSIDE[tool] for tool in tools))


def step_endings(approval: Approval) -> list[tuple[str, str]]:
    """A tone and a word for each step of a batch. Their results are the agent's alone."""
    body = orjson.loads(approval.outcome)[1] if approval.outcome else {}
    if steps := (body.get("result") or body.get("error") or {}).get("steps"):
        return [_STEPS.get(step["status"]) or _failure(step["error"]["code"]) for step in steps]
    under_way = "accent", "Under way"
    others = {"approved": under_way, "running": under_way, "unknown": _failure("outcome_unknown")}
    each = others.get(approval.standing, _STEPS["not_run"])
    return [_STEPS["skipped"] if index in approval.skipped else each for index in range(len(approval.steps))]


def _failure(code: str) -> tuple[str, str]:
    return ("warn", "Not known") if code == "outcome_unknown" else ("bad", "Failed")
