"""What an action returns, besides plain data: a plan that has not run yet, or a picture."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from gateway.rules import Subject


@dataclass(slots=True)
class Plan:
    """A change, resolved to its exact target and described for the owner, but not yet made.

    Making a plan changes nothing. After an approval the action makes its plan again, from the stored
    arguments with `pin` laid over them, and it runs only if it still says what the owner saw.
    """

    summary: str
    """What will happen, in the gateway's own words. Any agent sees it: no private content, and no agent's text."""
    facts: Mapping[str, str]
    """Label to value: the resolved target, and each text in full. Agents without `read` are not shown these."""
    run: Callable[[], Awaitable[object]]
    _: KW_ONLY
    undo: str | None
    """How the owner can take the change back, or None if that cannot be done."""
    pin: Mapping[str, object] = field(default_factory=dict)
    """Arguments that name the resolved target exactly, such as its id. None removes an argument."""
    state: object = None
    """JSON data beyond `facts` that voids an approval by changing, such as a file's digest."""
    warnings: Sequence[str] = ()
    cuts_link: bool = False
    """Whether this can disconnect an owner who is away. `run` must then answer before the Mac acts."""
    protected: bool = False
    """Whether this target raises the action to `protected`. The declaration's `protected_if` says when."""
    subjects: Sequence[Subject] = ()
    """Every recipient, folder, host, shortcut or app that it reaches. A rule covers it only by naming them all."""
    effects: Sequence[str] = ()
    """Effects that only the target reveals, as when moving a note to the trash deletes it."""


@dataclass(frozen=True, slots=True)
class Picture:
    """An image for the agent, with the data that goes in the structured result."""

    data: bytes
    mime_type: str
    details: Mapping[str, Any]
