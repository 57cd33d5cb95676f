"""The closed set of errors that an agent can receive, and the one kind that the owner reads."""

import difflib
from typing import Literal

Code = Literal[
    "invalid_arguments",
    "not_allowed",
    "blocked",
    "paused",
    "rate_limited",
    "not_found",
    "ambiguous",
    "conflict",
    "denied",
    "expired",
    "permission_needed",
    "unavailable",
    "unsupported",
    "timeout",
    "outcome_unknown",
    "failed",
]


class CallError(Exception):
    """Why a call did not do its job, and what the agent can do about it.

    `message` and `hint` go to any agent, and `message` to the audit log, so neither may hold the owner's
    private content. That belongs in `private` (an app's own error text, the titles of several matches),
    which only an agent with the `read` tier is shown.
    """

    def __init__(self, code: Code, message: str, hint: str, *, private: str = "", retry_after: int | None = None):
        super().__init__(message)
        self.code: Code = code
        self.message = message
        self.hint = hint
        self.private = private
        self.retry_after = retry_after


class LostInFlight(CallError):
    """A worker was given a request and never answered.

    For a call that changes nothing, the call path reports the plainer `cause` instead of `outcome_unknown`.
    """

    def __init__(self, cause: Literal["timeout", "unavailable"], message: str):
        super().__init__("outcome_unknown", message, "It may have taken effect. Check before you try again.")
        self.cause = cause

    def harmless(self) -> CallError:
        return CallError(self.cause, self.message, "Nothing was changed. Try again.")


class OwnerError(Exception):
    """A fault in the owner's settings or request. The text names the cause and, where there is one, the fix."""


def suggest(typed: str, known: list[str]) -> str:
    close = difflib.get_close_matches(typed, known, n=1)
    return f" Did you mean {close[0]}?" if close else ""
