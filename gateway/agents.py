"""The vocabulary of access: tiers, and the agents that hold them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from gateway.errors import OwnerError
from gateway.text import app_key, fold


class Tier(StrEnum):
    OBSERVE = "observe"
    CONTROL = "control"
    READ = "read"
    WRITE = "write"
    CAPTURE = "capture"
    PROTECTED = "protected"
    UNSAFE = "unsafe"
    BLOCKED = "blocked"


SCOPES = {
    Tier.OBSERVE: "See the machine's state, with nothing personal in it",
    Tier.CONTROL: "Make visible, reversible changes, such as moving windows and setting the volume",
    Tier.READ: "Read your mail, messages, notes, calendar, tabs and files",
    Tier.WRITE: "Add things, such as notes, reminders and drafts",
    Tier.CAPTURE: "See your screen, your clipboard and the text of open pages",
    Tier.PROTECTED: "Ask you to delete, overwrite, send or open a link",
    Tier.UNSAFE: "Ask you to run code or press keys, which hands over the whole Mac",
}
"""The tiers that an agent can hold, in the owner's words. Nobody holds `blocked`."""

PRESETS = {
    "look only": frozenset({Tier.OBSERVE}),
    "remote control": frozenset({Tier.OBSERVE, Tier.CONTROL}),
    "reader": frozenset({Tier.OBSERVE, Tier.READ}),
    "assistant": frozenset({Tier.OBSERVE, Tier.CONTROL, Tier.READ, Tier.WRITE, Tier.PROTECTED}),
}
"""Starting points for a new agent. `capture` and `unsafe` are only ever ticked by hand."""


def parse_scopes(names: Iterable[str]) -> frozenset[Tier]:
    """Reads tiers as people type them: in any letter case, apart or joined by commas."""
    words = [word for name in names for word in name.lower().replace(",", " ").split()]
    if unknown := [word for word in words if word not in SCOPES]:
        raise OwnerError(f"{unknown[0]!r} is not a tier that an agent can hold. Choose from: {', '.join(SCOPES)}.")
    return frozenset(map(Tier, words))


Place = Literal["calendar", "reminder_list", "note_folder", "mailbox", "folder", "app"]

PLACES: dict[Place, str] = {
    "calendar": "calendars",
    "reminder_list": "reminder lists",
    "note_folder": "note folders",
    "mailbox": "mailboxes",
    "folder": "file folders",
    "app": "apps",
}

CONTENT: frozenset[Place] = frozenset(PLACES) - {"app"}
"""The kinds of limit that run through an app, so that one of its windows can show what lies on either side."""


def with_places(
    before: Mapping[Place, frozenset[str]], typed: Mapping[Place, Iterable[str]]
) -> dict[Place, frozenset[str]]:
    """Each kind that was typed replaces its limit, and `all` lifts it."""
    places = dict(before)
    for kind, given in typed.items():
        names = frozenset(name.strip() for name in given)
        if "" in names:
            raise OwnerError(f"One of the {PLACES[kind]} is blank.")
        if {name.lower() for name in names} == {"all"}:
            places.pop(kind, None)
        else:
            places[kind] = names
    return places


@dataclass(frozen=True, slots=True)
class Grant:
    """What the owner lets one agent do. A limit of None follows the settings."""

    tiers: frozenset[Tier]
    tools: frozenset[str] | None = None
    """Names of tools, or of single actions as `tool.action`. None means every tool."""
    expires_at: float | None = None
    calls_per_minute: int | None = None
    protected_per_minute: int | None = None
    dry_run: bool = False
    one_time_codes: bool = False
    """Whether one-time codes in mail and messages are shown instead of masked."""
    places: Mapping[Place, frozenset[str]] = field(default_factory=dict)
    """The only places of each kind that the agent can reach, as the owner named them. A kind left out has no limit."""

    @property
    def scopes(self) -> list[str]:
        return [tier.value for tier in SCOPES if tier in self.tiers]

    def reaches(self, kind: Place, *names: object) -> bool:
        allowed, key = self.places.get(kind), app_key if kind == "app" else fold
        return allowed is None or not {key(str(name)) for name in names}.isdisjoint(map(key, allowed))

    def describe(self) -> str:
        only = "" if self.tools is None else f", only for {', '.join(sorted(self.tools))}"
        only += "".join(f", only the {PLACES[kind]} {', '.join(sorted(names))}" for kind, names in self.places.items())
        return f"{', '.join(self.scopes)}{only}{', as a dry run' if self.dry_run else ''}"


@dataclass(frozen=True, slots=True)
class Agent:
    id: int
    name: str
    grant: Grant
    status: Literal["active", "paused", "revoked"]
    created_at: float

    def standing(self, now: float) -> Literal["active", "paused", "revoked", "expired"]:
        expired = self.grant.expires_at is not None and self.grant.expires_at <= now
        return "expired" if expired and self.status != "revoked" else self.status


@dataclass(frozen=True, slots=True)
class Caller:
    """An agent, and the token with which it made this request."""

    agent: Agent
    token_id: str
    paused: bool
    """Whether the owner has paused this agent, or all of them."""
    token_expires_at: float | None = None
    requested: frozenset[Tier] | None = None
    """The tiers that an OAuth client has asked for. None for a client that cannot ask."""

    def is_valid(self, now: float) -> bool:
        in_date = self.token_expires_at is None or now < self.token_expires_at
        return in_date and self.agent.standing(now) in ("active", "paused")
