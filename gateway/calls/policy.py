"""Whether a call runs, waits for the owner or is refused. The answer follows from the grant and the settings."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from gateway.agents import PLACES, Grant, Tier
from gateway.errors import CallError, OwnerError, suggest
from gateway.rules import Rule
from gateway.settings import Settings
from gateway.tools.action import Action
from gateway.tools.plan import Plan


@dataclass(frozen=True, slots=True)
class Decision:
    verdict: Literal["run", "ask", "not_allowed", "blocked"]
    tier: Tier | None
    reason: str
    lacks: Tier | None = None
    """The tier that the agent would need, where that is all that stands in the way."""
    rule: str | None = None
    """The id of the rule that stands in for the owner's approval."""

    @property
    def uses_protected_allowance(self) -> bool:
        return self.tier is Tier.PROTECTED or self.rule is not None

    @property
    def refused(self) -> bool:
        return self.verdict not in ("run", "ask")

    def enforce(self) -> None:
        if self.verdict == "blocked":
            raise CallError("blocked", self.reason, "Only the owner can change that, in the gateway's settings.")
        if self.verdict == "not_allowed":
            raise CallError("not_allowed", self.reason, _HOW_TO_WIDEN if self.tier else "")


_HOW_TO_WIDEN = (
    "Ask the owner to grant it, in the console or with `mac-gateway agents edit`. Your token will then work as it is."
)


class _Restriction:
    """One of the owner's lists. It covers the actions that it names, and every other way to the same effect."""

    def __init__(self, actions: Collection[Action]) -> None:
        self._names = frozenset(action.full_name for action in actions)
        self._effects = frozenset(effect.name for action in actions for effect in action.effects)

    def covers(self, action: Action, arguments: Mapping[str, Any] | None, plan: Plan | None) -> bool:
        """Without `arguments`, whether it covers every call of the action."""
        if action.full_name in self._names:
            return True
        if not self._effects:
            return False
        return bool(plan and self._effects.intersection(plan.effects)) or any(
            effect.name in self._effects and (effect.when is None or (arguments is not None and effect.when(arguments)))
            for effect in action.effects
        )


class Policy:
    def __init__(self, settings: Settings, actions: Collection[Action]) -> None:
        self._unsafe = settings.enable_unsafe
        self._blocked = _Restriction(named(settings.blocked, actions, "blocked"))
        self._protected = _Restriction(named(settings.protected, actions, "protected"))
        self._unblocked = named(settings.unblocked, actions, "unblocked")
        freed = named(settings.unprotected, actions, "unprotected")
        self._unprotected = {action.full_name for action in freed if action.tier not in (Tier.UNSAFE, Tier.BLOCKED)}
        self.never_freed = sorted({action.full_name for action in freed} - self._unprotected)
        """Actions that `unprotected` names in vain."""

    def decide(self, grant: Grant, action: Action, arguments: Mapping[str, Any], plan: Plan | None = None) -> Decision:
        """With a `plan`, the final word: a target can raise the tier, or reveal an effect."""
        decision = self.at(action.tier_for(arguments), grant, action, arguments, plan)
        if plan and plan.protected and not decision.refused:
            return self.at(Tier.PROTECTED, grant, action, arguments, plan)
        return decision

    def apply(self, rules: Iterable[Rule], asking: Decision, action: Action, plan: Plan | None) -> Decision:
        """A rule only ever turns "ask" into "run", and never for shutting down, restarting or logging out."""
        for rule in rules if action.tier is not Tier.BLOCKED else ():
            if rule.covers(action.full_name, plan.subjects if plan else (), asking.tier):
                return Decision("run", asking.tier, f"The owner's {rule.noun} {rule.id} allows it.", rule=rule.id)
        return asking

    def at(
        self,
        tier: Tier | None,
        grant: Grant,
        action: Action,
        arguments: Mapping[str, Any] | None = None,
        plan: Plan | None = None,
    ) -> Decision:
        """The decision for the calls of an action that fall in one tier."""
        name = action.full_name
        if tier is None:
            return Decision("run", None, "Every agent has the gateway tool.")
        if self._blocked.covers(action, arguments, plan):
            return Decision("blocked", tier, f"The owner has blocked what {name} does.")
        if tier is Tier.BLOCKED:
            if action not in self._unblocked:
                return Decision("blocked", tier, f"{name} is blocked unless the owner lists it under `unblocked`.")
            tier = Tier.PROTECTED
        if grant.tools is not None and action.tool not in grant.tools and name not in grant.tools:
            return Decision("not_allowed", tier, f"{name} is not among this agent's tools.")
        if grant.places and (beyond := _beyond_limits(tier, grant, action)):
            return Decision("not_allowed", tier, beyond)
        if tier is Tier.UNSAFE and not self._unsafe:
            return Decision("not_allowed", tier, f"{name} is unsafe, and the owner has not set `enable_unsafe`.")
        if tier not in grant.tiers:
            return Decision("not_allowed", tier, f"This call of {name} needs the {tier} tier.", lacks=tier)
        if tier is Tier.UNSAFE:
            return Decision("ask", tier, "Unsafe actions always need approval.")
        if self._protected.covers(action, arguments, plan):
            return Decision("ask", tier, "The owner lists this under `protected`.")
        if tier is not Tier.PROTECTED:
            return Decision("run", tier, f"The agent holds the {tier} tier.")
        if name in self._unprotected:
            return Decision("run", tier, "The owner lists this under `unprotected`.")
        return Decision("ask", tier, "Protected actions need approval.")


def _beyond_limits(tier: Tier, grant: Grant, action: Action) -> str | None:
    for kind in grant.places:
        if tier is Tier.UNSAFE or kind in action.crosses:
            return f"This agent is limited to some {PLACES[kind]}, and {action.full_name} cannot be kept within them."
    if action.apps and not grant.reaches("app", *action.apps):
        return f"{action.full_name} needs {' or '.join(action.apps)}, which is not among this agent's apps."
    return None


def named(names: Iterable[str], actions: Collection[Action], setting: str) -> set[Action]:
    """The actions that a list means. An entry is a `tool.action`, a whole `tool`, or an `action` of any tool."""
    found = set()
    for name in names:
        wanted = name.strip().lower()
        matches = {action for action in actions if wanted in (action.full_name, action.tool, action.name)}
        if not matches:
            known = [each for action in actions for each in (action.full_name, action.tool, action.name) if each]
            raise OwnerError(f"{setting}: there is no tool or action {name!r}.{suggest(wanted, known)}")
        found |= matches
    return found
