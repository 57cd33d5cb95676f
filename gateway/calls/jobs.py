"""From a tool's name and an agent's arguments to a validated job that the policy has seen."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import orjson

from gateway.agents import Agent, Caller, Tier
from gateway.calls.policy import Decision, Policy
from gateway.errors import CallError, suggest
from gateway.store.approvals import Preview, Step
from gateway.store.audit import Entry
from gateway.store.undo import Undoable
from gateway.tools.action import Action, Tool
from gateway.tools.call import Call
from gateway.tools.plan import Plan

UNSAFE_WARNING = (
    "Approving this hands over the whole Mac. It can do anything that you can, including changing this gateway."
)
CUTS_LINK_WARNING = "This can disconnect you from the Mac. If you are away, you may not be able to get back in."


@dataclass(slots=True)
class Job:
    """A validated call on its way to running."""

    caller: Caller
    entry: Entry
    asked: Action
    given: dict[str, Any]
    """The agent's arguments as JSON, under their public names."""
    action: Action
    """What runs. It is the action that was `asked`, except that an undo runs an inverse."""
    arguments: dict[str, Any]
    """The handler's keyword arguments."""
    call: Call
    decision: Decision
    plan: Plan | None = field(default=None, init=False)
    undoes: Undoable | None = field(default=None, init=False)
    steps: list[Job] = field(default_factory=list, init=False)
    """Those of a batch."""

    @property
    def is_undo(self) -> bool:
        return self.asked.full_name == "gateway.undo"

    def decide(self, decision: Decision) -> None:
        self.decision = decision
        self.entry.tier, self.entry.reason = decision.tier, decision.reason
        decision.enforce()

    def fingerprint(self) -> bytes:
        """The same for identical calls."""
        return hashlib.sha256(orjson.dumps([self.asked.full_name, self.given], option=orjson.OPT_SORT_KEYS)).digest()

    def preview(self) -> Preview:
        plan = self.described()
        warnings = [*plan.warnings]
        if plan.cuts_link:
            warnings.append(CUTS_LINK_WARNING)
        if self.decision.tier is Tier.UNSAFE:
            warnings.append(UNSAFE_WARNING)
        return Preview(plan.summary, dict(plan.facts), plan.undo, warnings)

    def seal(self) -> bytes:
        """A hash of all that the owner approves."""
        return hashlib.sha256(orjson.dumps([self.preview(), self.described().state])).digest()

    def pinned(self) -> dict[str, Any]:
        merged = {**self.given, **({"id": self.undoes.id} if self.undoes else self.described().pin)}
        return {name: value for name, value in merged.items() if value is not None}

    def step(self) -> Step:
        """The call as it is stored until it runs."""
        asks = self.decision.verdict == "ask"
        return Step(self.asked.tool, self.asked.name, self.pinned(), self.preview(), self.seal().hex(), asks)

    def described(self) -> Plan:
        """The action's own plan or, for one that makes none, a plan written from its declaration."""
        if self.plan:
            return self.plan
        facts = {
            name: each if isinstance(each, str) else orjson.dumps(each).decode() for name, each in self.given.items()
        }
        looks = not self.action.changes(self.decision.tier)
        undo = "It changes nothing, but the agent keeps what it learns." if looks else "You can reverse it by hand."
        run = partial(self.action.handler, self.call, **self.arguments)
        return Plan(f"Run {self.action.full_name}: {self.action.summary}", facts, run, undo=undo)


class Jobs:
    def __init__(self, tools: Mapping[str, Tool], policy: Policy, new_call: Callable[[Agent, Action], Call]) -> None:
        self._tools = tools
        self._policy = policy
        self.new_call = new_call

    def find(self, tool: str, given: Mapping[str, Any]) -> Action | None:
        actions = self._tools[tool].actions if tool in self._tools else {}
        name = given.get("action")
        return actions.get(None) or (actions.get(name) if isinstance(name, str) else None)

    def make(self, caller: Caller, tool: str, given: Mapping[str, Any], entry: Entry) -> Job:
        action = self.find(tool, given)
        if action is None:
            raise self._unknown(tool)
        entry.action, entry.tier = action.name, action.tier
        # `confirm` is apple-mcp-server's way to approve, and means nothing here. Null means "not given".
        dropped = ("confirm", "action") if action.name else ("confirm",)
        given = {name: value for name, value in given.items() if value is not None and name not in dropped}
        grant = caller.agent.grant
        try:
            arguments = action.signature.validate(given)
        except CallError as error:
            if action.lower is None:
                # Mending the arguments would be a waste if the call is refused anyway.
                self._policy.at(action.tier, grant, action).enforce()
            error.hint = action.usage
            raise
        decision = self._policy.decide(grant, action, arguments)
        job = Job(caller, entry, action, given, action, arguments, self.new_call(caller.agent, action), decision)
        job.decide(decision)
        return job

    def inverse(self, change: Undoable) -> Action:
        tool, _, name = change.inverse.partition(".")
        if tool not in self._tools or name not in self._tools[tool].inverses:
            raise CallError("unsupported", "This version of the gateway cannot undo that change.", "Undo it by hand.")
        return self._tools[tool].inverses[name].action

    def lacking(self, caller: Caller, tool: str, given: Mapping[str, Any]) -> Tier | None:
        """The tier whose absence alone would refuse this call, as far as its arguments tell."""
        if action := self.find(tool, given):
            tier = action.tier_for({name: given.get(public) for name, public in action.signature.public_names.items()})
            return self._policy.at(tier, caller.agent.grant, action).lacks
        return None

    def _unknown(self, tool: str) -> CallError:
        if tool not in self._tools:
            close = suggest(tool[:64], list(self._tools))
            return CallError("not_found", f"There is no tool {tool[:64]!r}.{close}", "List the tools again.")
        actions = ", ".join(str(name) for name, action in self._tools[tool].actions.items() if action.supported)
        return CallError("invalid_arguments", f"{tool} needs a known `action`.", f"Its actions are: {actions}.")
