"""One line of the selftest's report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    name: str
    state: Literal["passed", "failed", "unchecked"]
    detail: str
