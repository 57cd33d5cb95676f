"""A note's body is HTML. Text goes in escaped, and a body is rewritten only if that loses nothing."""

import html
import re
from typing import Annotated

from pydantic import AfterValidator

from gateway.tools.arguments import Name, Text

# Lists are left out because a checklist reads as one, and underlining because a link does.
_HARMLESS = re.compile(
    r'</?(?:div|br|h[123]|b|i|strike|span|font)(?: (?:style="font-size: [\d.]+px"|(?:face|color)="[^"<>]*"))*>'
)


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("A note cannot hold the character U+0000")
    return re.sub(r"\r\n?", "\n", text)


def _one_line(title: str) -> str:
    if "\n" in title or not title.strip():
        raise ValueError("A title is one line, and not blank")
    return title


NoteText = Annotated[Text, AfterValidator(_storable)]
Title = Annotated[Name, AfterValidator(_storable), AfterValidator(_one_line)]


def new_body(title: str, text: str) -> str:
    return extended(f"<div><h1>{html.escape(title, quote=False)}</h1></div>", text)


def extended(body: str, text: str) -> str:
    """The style keeps runs of spaces and tabs, which HTML would otherwise collapse."""
    lines = [f"<div>{html.escape(line, quote=False) or '<br>'}</div>" for line in text.split("\n")] if text else []
    return "".join(['<div style="white-space: pre-wrap">', body.replace(">\n", ">"), *lines, "</div>"])


def is_plain(body: str | None, text: str) -> bool:
    """Whether the body has only simple formatting, and accounts for all of the note's text."""
    rest = _HARMLESS.sub("", body or "")
    return bool(text.strip()) and "<" not in rest and "\ufffc" not in text and same_text(html.unescape(rest), text)


def text_of(body: str) -> str:
    """Of a plain body."""
    return html.unescape(_HARMLESS.sub("", body))


def same_text(one: str | None, other: str) -> bool:
    """White space is left out, since Notes adds line ends of its own."""
    return one is not None and "".join(one.split()) == "".join(other.split())
