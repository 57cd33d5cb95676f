"""How a worker is doing."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Health:
    """Any agent may see `state`. `detail` and `fix` are for the owner, and may name paths."""

    state: Literal["ready", "busy", "unavailable"]
    detail: str = ""
    fix: str = ""
