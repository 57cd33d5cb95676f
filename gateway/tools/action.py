"""Declaring tools and actions. An action's schema, listing, reference entry and policy all derive from this."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

from gateway.agents import Place, Tier
from gateway.tools.arguments import Signature
from gateway.tools.plan import Plan

PASSIVE = frozenset({Tier.OBSERVE, Tier.READ, Tier.CAPTURE, None})
"""The tiers whose actions only look. None is the `gateway` tool, which every agent has."""

_MUST_PLAN = frozenset({Tier.WRITE, Tier.PROTECTED, Tier.UNSAFE, Tier.BLOCKED})


@dataclass(frozen=True, slots=True)
class Lower:
    """The tier that applies when all the named arguments are left out."""

    tier: Tier
    without: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Effect:
    """A label that actions doing the same job share, so that restricting one restricts them all."""

    name: str
    when: Callable[[Mapping[str, Any]], bool] | None = None
    """Given the handler's keyword arguments, whether this call has the effect. None means always."""


@dataclass(frozen=True, eq=False)
class Action:
    tool: str
    name: str | None
    """None for the only action of a tool that takes no `action` argument."""
    tier: Tier | None
    handler: Callable[..., Awaitable[Any]]
    lower: Lower | None
    protected_if: str | None
    effects: tuple[Effect, ...]
    resource: str | None
    apps: tuple[str, ...]
    """An agent that is limited to some apps needs one of these, if there are any."""
    crosses: frozenset[Place]
    """The kinds of limit within which it cannot stay. An agent that has one is refused it."""

    @cached_property
    def full_name(self) -> str:
        return self.tool if self.name is None else f"{self.tool}.{self.name}"

    @cached_property
    def signature(self) -> Signature:
        return Signature(self.handler)

    @cached_property
    def doc(self) -> str:
        return inspect.getdoc(self.handler) or ""

    @cached_property
    def summary(self) -> str:
        """The docstring's first line, which is all that tool lists carry."""
        return self.doc.partition("\n")[0]

    @cached_property
    def plans(self) -> bool:
        """Whether the handler only returns a `Plan`, and so can be called without anything happening."""
        return self.handler.__annotations__["return"] is Plan

    @cached_property
    def supported(self) -> bool:
        """A handler declared `NoReturn` only says why macOS offers no way. It is left out of tool lists."""
        return self.handler.__annotations__["return"] is not NoReturn

    @property
    def usage(self) -> str:
        """The right form of a call, for when one is wrong."""
        action = [f'action: "{self.name}"'] if self.name else []
        return f"Call it as {self.tool}({', '.join([*action, *self.signature.typed_forms()])})."

    def tier_for(self, arguments: Mapping[str, Any]) -> Tier | None:
        if self.lower and all(arguments[name] is None for name in self.lower.without):
            return self.lower.tier
        return self.tier

    def changes(self, tier: Tier | None) -> bool:
        """Whether a call at this tier can change anything on the Mac."""
        return tier not in PASSIVE or (self.plans and tier is self.tier)


@dataclass(frozen=True)
class Inverse:
    """A way to take a change back. Agents cannot call it, or choose its arguments: see `Call.remember`."""

    tool: Tool
    like: str | None
    handler: Callable[..., Awaitable[Plan]]

    @property
    def key(self) -> str:
        """Stored with each change for a week, so renaming an inverse strands those."""
        return f"{self.tool.name}.{self.handler.__name__}"

    @cached_property
    def action(self) -> Action:
        like = self.tool.actions[self.like]
        always = tuple(Effect(effect.name) for effect in like.effects if effect.when is None)
        return replace(like, handler=self.handler, lower=None, effects=always, resource=None)


class Tool:
    """One MCP tool. Its actions are async functions that take a `Call` and annotated arguments."""

    def __init__(self, name: str, description: str = "", *, app: str | None = None) -> None:
        """`app` is the one that its actions drive or read, by its name in the Applications folder."""
        self.name = name
        self.apps = (app,) if app else ()
        self.description = description
        self.actions: dict[str | None, Action] = {}
        self.inverses: dict[str, Inverse] = {}

    def inverse(self, like: str | None) -> Callable[[Callable[..., Awaitable[Plan]]], Inverse]:
        """Declares an inverse, to which the policy applies as it does to this tool's action `like`.

        Its plan must raise `conflict` if the thing has changed since, and say what it cannot restore.
        """

        def declare(handler: Callable[..., Awaitable[Plan]]) -> Inverse:
            inverse = self.inverses[handler.__name__] = Inverse(self, like, handler)
            return inverse

        return declare

    def action[Handler: Callable[..., Awaitable[object]]](
        self,
        tier: Tier | None,
        *,
        name: str | None = None,
        lower: Lower | None = None,
        protected_if: str | None = None,
        effects: Iterable[str | Effect] = (),
        resource: str | None = None,
        apps: Iterable[str] = (),
        crosses: Iterable[Place] = (),
    ) -> Callable[[Handler], Handler]:
        """Declares an action, named after its function unless `name` is given.

        A function that has the tool's own name is its only action, and is called without `action`.
        `resource` is a URI at which the action's result can also be read as an MCP resource.
        `apps` stands in for the tool's app. With several, the action must check which of them the agent can reach.
        """

        def declare(handler: Handler) -> Handler:
            given = name or handler.__name__.rstrip("_")
            labels = tuple(Effect(effect) if isinstance(effect, str) else effect for effect in effects)
            own, reach = None if given == self.name else given, (tuple(apps) or self.apps, frozenset(crosses))
            action = Action(self.name, own, tier, handler, lower, protected_if, labels, resource, *reach)
            if action.name in self.actions:
                raise TypeError(f"{action.full_name} is declared twice")
            if (tier in _MUST_PLAN or protected_if) and action.supported and not action.plans:
                raise TypeError(f"{action.full_name} can change or lose data, so it must return a Plan")
            self.actions[action.name] = action
            return handler

        return declare


def single(tier: Tier, **options: Any) -> Callable[[Callable[..., Awaitable[object]]], Tool]:
    """Declares a tool that has one action and the function's name. The options are those of `Tool.action`."""

    def declare(handler: Callable[..., Awaitable[object]]) -> Tool:
        tool = Tool(handler.__name__)
        tool.action(tier, **options)(handler)
        return tool

    return declare
