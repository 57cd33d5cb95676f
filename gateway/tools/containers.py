"""Calendars, reminder lists and note folders: how they are named, and which of them an agent can reach."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gateway.agents import PLACES, Place
from gateway.errors import CallError
from gateway.rules import Subject
from gateway.tools.call import Call
from gateway.tools.lists import fold, pick


@dataclass(frozen=True, slots=True)
class Container:
    id: str
    name: str
    account: str
    shared: bool
    has_namesake: bool = field(default=False, kw_only=True)

    @property
    def path(self) -> str:
        return f"{self.account}/{self.name}"

    @property
    def subject(self) -> Subject:
        """A rule for one must not cover another of the same name."""
        return Subject("folder", self.id if self.has_namesake else self.path)


class Unmatched(CallError):
    def __init__(self, kind: Place, names: Sequence[str]) -> None:
        self.names = sorted(names)
        message = f"This agent is limited to some {PLACES[kind]}, and not all of them exist."
        hint = "One may have been renamed. Ask the owner to correct the limit."
        super().__init__("not_allowed", message, hint, private=f"Not found: {', '.join(self.names)}.")


def require_matched(kind: Place, unmatched: Sequence[str]) -> None:
    """A name in a limit that matches nothing is an error, or it would pass for an empty place."""
    if unmatched:
        raise Unmatched(kind, unmatched)


def reachable[C: Container](call: Call, kind: Place, every: Sequence[C]) -> list[C]:
    """Those within the agent's limit."""
    paths = Counter(fold(each.path) for each in every)
    known = [replace(each, has_namesake=True) if paths[fold(each.path)] > 1 else each for each in every]
    if (limit := call.agent.grant.places.get(kind)) is None:
        return known
    matches = {name: _meant_by(fold(name), known) for name in limit}
    require_matched(kind, [name for name, ids in matches.items() if not ids])
    return [each for each in known if any(each.id in ids for ids in matches.values())]


def choose[C: Container](call: Call, noun: str, wanted: str, among: Sequence[C]) -> C:
    """By id, name or `account/name`."""
    qualified = any(fold(each.path) == fold(wanted) for each in among)
    return pick(call, noun, wanted, among, lambda each: each.path if qualified else each.name, lambda each: each.id)


def instead_of_default[C: Container](among: Sequence[C], argument: str) -> C:
    """Where something new goes when the app's default is outside the agent's limit."""
    if len(among) != 1:
        choices = f"There are: {'; '.join(each.path for each in among)}."
        raise CallError("ambiguous", "No place is the obvious one.", f"Give {argument}.", private=choices)
    return among[0]


def still_there[C: Container](id: str, among: Sequence[C]) -> C:
    """The place to which an undo returns something."""
    for each in among:
        if each.id == id:
            return each
    raise CallError("conflict", "The place that it came from is no longer there.", "")


def _meant_by(key: str, known: Sequence[Container]) -> set[str]:
    """Whoever shares a calendar chooses its name, so a name never passes for another's id or `account/name`."""
    exact = {each.id for each in known if key in (fold(each.id), fold(each.path))}
    return exact or {each.id for each in known if key == fold(each.name)}
