"""Reading a grant from a form, and saying how one grant is wider than another."""

import math
from dataclasses import replace

from starlette.datastructures import FormData

from gateway.agents import PLACES, SCOPES, Grant, parse_scopes, with_places
from gateway.console.wording import relative
from gateway.errors import OwnerError
from gateway.settings import RateLimit
from gateway.spans import parse_expiry
from gateway.tools.registry import parse_tools


def grant_from(form: FormData, before: Grant) -> Grant:
    """An empty expiry stays as it was `before`, as does whatever the form has no field for."""
    tiers, tools, expires = parse_scopes(map(str, form.getlist("scope"))), None, str(form.get("expires", ""))
    if not tiers:
        raise OwnerError("Tick at least one thing that the agent may do.")
    if form.get("apps") == "some" and not (tools := parse_tools(map(str, form.getlist("tool")))):
        raise OwnerError("Tick at least one tool, or choose all tools.")
    return replace(
        before,
        tiers=tiers,
        tools=tools,
        expires_at=parse_expiry(expires) if expires else before.expires_at,
        calls_per_minute=_whole(form, "calls_per_minute", "Calls a minute", 1),
        protected_per_minute=_whole(form, "protected_per_minute", "Requests a minute", 0),
        dry_run="dry_run" in form,
        one_time_codes="one_time_codes" in form,
        places=with_places(before.places, {kind: lines(form, kind) or ["all"] for kind in PLACES if kind in form}),
    )


def lines(form: FormData, name: str) -> list[str]:
    """The names in a text area. A comma can be part of one."""
    return [line.strip() for line in str(form.get(name, "")).split("\n") if line.strip()]


def gains(before: Grant, after: Grant, defaults: RateLimit) -> list[str]:
    """What an agent could do with `after` and not with `before`, in the owner's words."""
    found = [words for tier, words in SCOPES.items() if tier in after.tiers - before.tiers]
    if before.tools is not None and after.tools is None:
        found.append("Use all tools")
    elif before.tools is not None and after.tools is not None:
        added = [name for name in after.tools - before.tools if name.partition(".")[0] not in before.tools]
        found += (f"Use {name}" for name in sorted(added))
    for kind, names in before.places.items():
        if kind not in after.places:
            found.append(f"Reach all {PLACES[kind]}")
        else:
            found += (f"Reach “{name}” among your {PLACES[kind]}" for name in sorted(after.places[kind] - names))
    if (after.expires_at or math.inf) > (before.expires_at or math.inf):
        found.append(
            f"Keep its access, which would end {relative(after.expires_at)}"
            if after.expires_at
            else "Keep its access until you revoke it"
        )
    limits = zip(_limits(before, defaults), _limits(after, defaults), ("calls", "protected requests"), strict=True)
    found += (f"Make {new:,} {what} a minute, up from {old:,}" for old, new, what in limits if new > old)
    if before.dry_run and not after.dry_run:
        found.append("Act for real, instead of as a dry run")
    if after.one_time_codes and not before.one_time_codes:
        found.append("See one-time codes in mail and messages")
    return found


def _limits(grant: Grant, defaults: RateLimit) -> tuple[int, int]:
    protected = defaults.protected_per_min if grant.protected_per_minute is None else grant.protected_per_minute
    return grant.calls_per_minute or defaults.global_per_min, protected


def _whole(form: FormData, name: str, label: str, least: int) -> int | None:
    text = str(form.get(name, "")).strip()
    if text and not (text.isdecimal() and len(text) <= 10 and least <= int(text) <= 10**9):
        raise OwnerError(f"{label} cannot be {text[:40]!r}. Use a whole number from {least}, or leave it empty.")
    return int(text) if text else None
