"""Rules: the owner's approval, given in advance for one agent, one action and named subjects."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from gateway.text import app_key

Kind = Literal["recipient", "cc", "bcc", "attachments", "folder", "mailbox", "contact", "host", "shortcut", "app"]

KINDS: dict[Kind, str] = {
    "recipient": "to",
    "cc": "with a copy to",
    "bcc": "with a blind copy to",
    "attachments": "with attachments from",
    "folder": "within",
    "mailbox": "for mail in",
    "contact": "for the contact",
    "host": "at",
    "shortcut": "for the shortcut",
    "app": "for the app",
}
"""How each kind reads in a sentence."""

MAX_UNSAFE_SECONDS = 30 * 60


class Subject(NamedTuple):
    """Whom or what a call reaches. A file's folder is written as the path guard shows it, as in `~/Documents`."""

    kind: Kind
    value: str

    def covers(self, other: Subject) -> bool:
        if self.kind != other.kind:
            return False
        mine, theirs = self._compared(), other._compared()
        if self.kind == "mailbox":
            # A call's is `Account/Name`. A rule without the account covers that name in all of them.
            return mine in (theirs, theirs.partition("/")[2])
        return mine == theirs or (mine.startswith(("~", "/")) and self._is_folder and theirs.startswith(f"{mine}/"))

    @property
    def _is_folder(self) -> bool:
        return self.kind in ("folder", "attachments")

    def _compared(self) -> str:
        if self.kind == "shortcut":
            return self.value
        if self.kind == "app":
            return app_key(self.value)
        # Not `casefold`, which would make straße.example and strasse.example one address.
        value = unicodedata.normalize("NFC", self.value).lower()
        if self._is_folder:
            return value.rstrip("/")
        return (
            re.sub(r"[ ().-]", "", value)
            if self.kind == "recipient" and re.fullmatch(r"[+0-9 ().-]+", value)
            else value
        )


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    agent_id: int
    action: str
    """As `tool.action`."""
    subjects: tuple[Subject, ...]
    expires_at: float
    approval_id: str | None
    """The request with whose approval a timed grant was given. None for a standing rule."""
    created_at: float
    tier: str | None
    """That request's, so that leave to look is never leave to change."""

    def covers(self, action: str, subjects: Collection[Subject], tier: str | None) -> bool:
        """Every subject must be named. A rule that names some never covers a call that has none to check."""
        fits = tier != "unsafe" if self.approval_id is None else tier == self.tier
        if action != self.action or not fits or (self.subjects and not subjects):
            return False
        return all(any(named.covers(subject) for named in self.subjects) for subject in subjects)

    @property
    def noun(self) -> str:
        return "standing rule" if self.approval_id is None else "timed grant"


def describe(action: str, subjects: Iterable[Subject]) -> str:
    """Such as `apple_mail.send to a@example.com, with attachments from ~/Documents`."""
    values: dict[Kind, list[str]] = {}
    for kind, value in subjects:
        values.setdefault(kind, []).append(value)
    phrases = [f"{words} {' or '.join(values[kind])}" for kind, words in KINDS.items() if kind in values]
    return f"{action} {', '.join(phrases)}".strip()
