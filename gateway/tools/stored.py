"""For apps that are changed by Apple events but read from their stores."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from pydantic import AfterValidator

from gateway.tools.arguments import Name, Text
from gateway.tools.mail.headers import one_line
from gateway.tools.waiting import confirmed

SHARED = "Other people share this place, and will see the change."


async def settled[T](app: str, look: Callable[[], Awaitable[T | None]]) -> T:
    """Waits until `look` finds a change in the store, which lags behind its app. The next read then shows it too."""
    return await confirmed(look, f"{app} reported success, but its store does not show the change as it was asked for.")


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
