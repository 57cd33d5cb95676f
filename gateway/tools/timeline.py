"""Lists that run from new to old. A cursor names the last row shown, so arrivals never shift a page."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any

from pydantic import Field

from gateway.errors import CallError
from gateway.tools.dates import When
from gateway.tools.lists import bad_cursor, listing

_LARGEST = 2**63 - 1
RowId = Annotated[int, Field(ge=1, lt=_LARGEST)]


@dataclass(frozen=True, slots=True)
class Span:
    """The rows from a date on, and before a date and row id, in a store's own units."""

    first: int = -_LARGEST
    before: tuple[int, int] = (_LARGEST, 0)

    def sql(self, date: str, id: str) -> str:
        """The end of a WHERE clause, with the order."""
        last, last_id = self.before
        between = f"{date} BETWEEN {self.first:d} AND {last:d} AND ({date} < {last:d} OR {id} < {last_id:d})"
        return f"{between} ORDER BY {date} DESC, {id} DESC"


def span(since: When | None, until: When | None, cursor: str | None, units: Callable[[float], int]) -> Span:
    if since and until and since.start > until.end:
        raise CallError("invalid_arguments", "`since` is later than `until`.", "Swap them.")
    before = (units(until.end.timestamp()) if until else _LARGEST, 0)
    if cursor:
        if not (match := re.fullmatch(r"(-?[0-9]{1,19})_([0-9]{1,18})", cursor)):
            raise bad_cursor()
        before = min(before, (int(match[1]), int(match[2])))
    return Span(units(since.start.timestamp()) if since else -_LARGEST, before)


def cursor_at(key: tuple[int, int]) -> str:
    return "{}_{}".format(*key)


def first_page[T](
    rows: Iterable[T], limit: int, key: Callable[[T], tuple[int, int]], show: Callable[[T], object]
) -> dict[str, Any]:
    found = list(islice(rows, limit + 1))
    cursor = cursor_at(key(found[limit - 1])) if len(found) > limit else None
    return listing([show(row) for row in found[:limit]], cursor)
