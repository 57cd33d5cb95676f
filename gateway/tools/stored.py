"""For apps that are changed by Apple events but read from their stores."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

from pydantic import AfterValidator

from gateway.errors import CallError
from gateway.tools.arguments import Name, Text
from gateway.tools.mail.headers import one_line

T = TypeVar("T")

PAUSES = (0.0, 0.05, 0.1, 0.2, 0.4, 0.75, 1.5, 2.0, 3.0)
SHARED = "Other people share this place, and will see the change."


async def settled(app: str, look: Callable[[], Awaitable[T | None]]) -> T:
    """Waits until `look` finds a change in the store, which lags behind its app. The next read then shows it too."""
    for pause in PAUSES:
        await asyncio.sleep(pause)
        if found := await look():
            return found
    message = f"{app} reported success, but its store does not show the change as it was asked for."
    raise CallError("outcome_unknown", message, "Read it again before you repeat this.")


def same_text(stored: str | None, given: str) -> bool:
    """The apps trim white space, and store empty text as none."""
    return (stored or "").split() == given.split()


def _title(text: str) -> str:
    if not text.strip():
        raise ValueError("It is blank")
    return one_line(text.strip())


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("It cannot hold the character U+0000")
    return text


Title = Annotated[Name, AfterValidator(_title)]
Notes = Annotated[Text, AfterValidator(_storable)]
