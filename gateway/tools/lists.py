"""Paging through lists, and picking exactly one item from them."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic import Field

from gateway.errors import CallError
from gateway.text import fold as fold
from gateway.tools.call import Call
from gateway.tools.words import comparable

Limit = Annotated[int, Field(ge=1, le=200)]
Cursor = Annotated[str, Field(max_length=200)]


def listing(items: Sequence[object], next_cursor: str | None) -> dict[str, Any]:
    """The one shape of every list that pages."""
    return {"items": items, "partial": next_cursor is not None, "next_cursor": next_cursor}


def page[T](items: Sequence[T], limit: int, cursor: str | None, show: Callable[[T], object]) -> dict[str, Any]:
    """One page of a list that is wholly in memory."""
    if cursor and not (cursor.isascii() and cursor.isdigit()):
        raise bad_cursor()
    start = int(cursor or 0)
    end = start + limit
    shown = [show(item) for item in items[start:end]]
    return listing(shown, str(end) if end < len(items) else None) | {"total": len(items)}


def bad_cursor() -> CallError:
    return CallError("invalid_arguments", "That cursor did not come from this list.", "Pass `next_cursor` unchanged.")


def pick[T](
    call: Call,
    kind: str,
    wanted: str,
    items: Sequence[T],
    name: Callable[[T], str],
    id: Callable[[T], object],
    *,
    private: bool = True,
) -> T:
    """The one item whose id or name is `wanted`. Several matches are an error, never the first of them.

    Part of a name is enough only where that reveals nothing: the agent holds `read`, or names are not `private`.
    """
    exact, key = fold(wanted), comparable(wanted)
    matches = (
        [item for item in items if str(id(item)) == wanted]
        or [item for item in items if fold(name(item)) == exact]
        # The apps curl the quotes that people type.
        or [item for item in items if key and comparable(name(item)) == key]
    )
    partly = call.may_read or not private
    if not matches and partly and key:
        matches = [item for item in items if key in comparable(name(item))]
    if len(matches) == 1:
        return matches[0]
    if not matches:
        hint = "List them, and use an id." if partly else "Give its id or its exact whole name."
        raise CallError("not_found", f"No {kind} matches {wanted[:80]!r}.", hint)
    message = f"More than one {kind} matches {wanted[:80]!r}."
    choices = "They include: " + "; ".join(f"{name(item)[:80]!r} (id {id(item)})" for item in matches[:10]) + "."
    if private:
        raise CallError("ambiguous", message, "Name one by its id.", private=choices)
    raise CallError("ambiguous", f"{message} {choices}", "Name one by its id.")


def exactly_one[T](**arguments: T | None) -> T:
    """The value of the only one of these arguments that was given."""
    given = [value for value in arguments.values() if value is not None]
    if len(given) != 1:
        raise CallError("invalid_arguments", f"Give exactly one of: {', '.join(arguments)}.", "")
    return given[0]
