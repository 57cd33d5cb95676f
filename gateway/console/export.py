"""The audit log as JSON lines or CSV, newest first."""

import asyncio
import csv
import io
import re
from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import dataclass
from typing import Any

import orjson

from gateway.store import Store
from gateway.store.activity import Filter
from gateway.store.audit import public_form
from gateway.text import for_terminal

BATCH = 200
COLUMNS = "ts agent token_id tool action tier result reason duration_ms approval_id times arguments".split()  # noqa: SIM905
# Also after a semicolon, tab or line end: where those separate cells, a spreadsheet splits ours in spite of quotes.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\n]))(?=[ "]*[=+@＝＋－＠-])""")


@dataclass(frozen=True, slots=True)
class Format:
    media_type: str
    head: bytes
    write: Callable[[Iterable[dict[str, Any]]], bytes]


async def export(store: Store, only: Filter, form: Format) -> AsyncIterator[bytes]:
    yield form.head
    before = None
    while rows := store.activity.rows(only, before, BATCH):
        yield form.write(map(public_form, rows))
        before = rows[-1]["id"]
        # Sending to a fast reader never waits, so calls would get no turn.
        await asyncio.sleep(0)


def _json_lines(rows: Iterable[dict[str, Any]]) -> bytes:
    return b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)


def _csv(rows: Iterable[dict[str, Any]]) -> bytes:
    text = io.StringIO()
    whole = ({"times": 1} | row | {"arguments": orjson.dumps(row["arguments"]).decode()} for row in rows)
    csv.writer(text).writerows([_cell(row.get(column)) for column in COLUMNS] for row in whole)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    return _FORMULA.sub("'", value if value.isascii() and value.isprintable() else for_terminal(value))


FORMATS = {
    "jsonl": Format("application/jsonl", b"", _json_lines),
    # Without the byte order mark, Excel does not read it as UTF-8.
    "csv": Format("text/csv", f"{','.join(COLUMNS)}\r\n".encode("utf-8-sig"), _csv),
}
