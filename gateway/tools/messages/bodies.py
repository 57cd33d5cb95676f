"""A message's words. Since 2026 they are only in `attributedBody`, an archived NSAttributedString."""

import sqlite3

lazy from typedstream.stream import InvalidTypedStreamError, TypedStreamReader

_START = "instr(m.attributedBody, x'84012b') + 3"
# The length takes 1, 3 or 5 bytes, and can hold a NUL, at which SQLite's text would end.
_SKIP = f"CASE substr(m.attributedBody, {_START}, 1) WHEN x'81' THEN 3 WHEN x'82' THEN 5 ELSE 1 END"
_REST = f"substr(m.attributedBody, {_START} + {_SKIP})"

TEXT = f"coalesce(nullif(m.text, ''), CAST(substr({_REST}, 1, instr({_REST}, x'868402') - 1) AS TEXT))"
"""The words in SQL, so that a search need not decode every row in Python."""


def text_of(row: sqlite3.Row) -> str | None:
    """None if the archive is damaged. U+FFFC marks where an attachment is."""
    if row["text"] or not row["attributedBody"]:
        return str(row["text"] or "")
    try:
        events = TypedStreamReader.from_data(row["attributedBody"])
        return next((each.decode(errors="replace") for each in events if isinstance(each, bytes)), None)
    except InvalidTypedStreamError, ValueError:
        return None
