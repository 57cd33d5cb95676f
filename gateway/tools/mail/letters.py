"""A message's own file: its headers, its readable text and its attachments."""

import email
import email.policy
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import EmailMessage
from email.utils import getaddresses
from pathlib import Path
from typing import Any, cast

lazy import webencodings

from gateway.errors import CallError
from gateway.tools.call import Call
from gateway.tools.codes import Mask
from gateway.tools.mail.boxes import Store
from gateway.tools.mail.index import Entry
from gateway.tools.mail.readable import CUT, Effort, from_html, visible

MAX_BYTES = 50 << 20
_MAX_MARKUP, _MAX_TEXT = 2_000_000, 300_000
_MALFORMED = (ValueError, LookupError, AttributeError, RecursionError)
"""What `email` and the style parser raise on mail that is broken or nested too deeply."""


class Unreadable(CallError):
    def __init__(self) -> None:
        super().__init__("failed", "That message is damaged, or too large to read.", "The owner can open it in Mail.")


@dataclass(frozen=True, slots=True)
class Part:
    """An attachment. Its name is the sender's, and is never used as a path."""

    id: str
    name: str
    mime: EmailMessage
    file: Path | None
    """Mail moves most attachments out of the message."""
    size: int | None
    """None if it has not been downloaded."""

    def shown(self) -> dict[str, Any]:
        return {"id": self.id, "name": self.name, "type": self.mime.get_content_type(), "bytes": self.size}

    def release(self, call: Call) -> bytes:
        """The content, to leave Mail as a file, in which a code could no longer be masked."""
        if self.size is None:
            raise CallError("unavailable", "Mail has not downloaded an attachment.", "The owner can open the message.")
        if self.size > MAX_BYTES:
            raise CallError("not_allowed", f"An attachment is over {MAX_BYTES >> 20} MB.", "Ask the owner.")
        data = self.file.read_bytes() if self.file else _content(self.mime)
        try:
            holds_code = Mask(call, *_texts(self.mime, data, Effort())).found
        except _MALFORMED:
            raise Unreadable() from None
        if holds_code:
            hint = "The owner can allow this agent one-time codes."
            raise CallError("not_allowed", "An attachment seems to hold a one-time code.", hint)
        return data


@dataclass(frozen=True, slots=True)
class Letter:
    """Codes are hidden in every text here."""

    subject: str
    body: str
    addresses: dict[str, list[str]]
    """Bare addresses, by header: `from`, `reply-to`, `to` and `cc`."""
    parts: list[Part]
    had_hidden_text: bool
    had_code: bool


async def on_disk(store: Store, entry: Entry) -> Letter | None:
    def read() -> Letter | None:
        if not (path := _locate(store, entry)):
            return None
        with path.open("rb") as file:
            length = file.readline(20).strip()
            if not length.isdigit() or int(length) > 2 * MAX_BYTES:
                raise Unreadable()
            return _parse(store.call, entry, file.read(int(length)), path.parents[1] / "Attachments" / str(entry.id))

    return await store.call.files(read)


async def letter_of(store: Store, entry: Entry) -> Letter:
    """If the message is only on the server, Mail fetches it."""
    if letter := await on_disk(store, entry):
        return letter
    source = await store.call.send(entry.box.messages.by_id(entry.id).get("source"), deadline=60)
    if not source:
        raise CallError("unavailable", "Mail has not downloaded that message.", "Try again when it is online.")
    return await store.call.files(lambda: _parse(store.call, entry, source.encode(errors="replace"), None))


def _children(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except FileNotFoundError, NotADirectoryError:
        return []


def _locate(store: Store, entry: Entry) -> Path | None:
    """Message 198577 is in Data/8/9/1: the thousands of its id, backwards."""
    box = store.folder.joinpath(entry.home.account_id, *(f"{name}.mbox" for name in entry.home.path.split("/")))
    shard = Path("Data", *reversed(str(entry.id)[:-3]), "Messages")
    names = (f"{entry.id}.emlx", f"{entry.id}.partial.emlx")
    return next(filter(Path.is_file, (inner / shard / name for inner in _children(box) for name in names)), None)


def _message(data: bytes) -> EmailMessage:
    return email.message_from_bytes(data, policy=email.policy.default)


def _parse(call: Call, entry: Entry, data: bytes, moved: Path | None) -> Letter:
    try:
        message, effort = _message(data), Effort()
        leaves = list(_leaves(message, ""))
        texts = [_text(part, _content(part), effort) for _, part, shown in leaves if shown and _is_text(part)]
        files = [(id, part, visible(part.get_filename() or "")) for id, part, _ in leaves if not _is_text(part)]
    except _MALFORMED:
        raise Unreadable() from None
    body = "\n\n".join(text for text, _ in texts if text)
    body = body[:_MAX_TEXT] + CUT * (len(body) > _MAX_TEXT)
    # The index's texts count too, so that what a list hides is hidden here.
    context = (visible(entry.row[column] or "") for column in ("subject", "summary"))
    mask = Mask(call, *context, body, *(name for _, _, name in files))
    parts = []
    for id, part, name in files:
        size = len(_content(part))
        if "X-Apple-Content-Length" in part or not size:
            file = next(filter(Path.is_file, _children(moved / id)), None) if moved else None
            parts.append(Part(id, mask(name), part, file, file.stat().st_size if file else None))
        else:
            parts.append(Part(id, mask(name), part, None, size))
    addresses = {
        field: [
            visible(address)
            for _, address in getaddresses([value for name, value in message.raw_items() if name.lower() == field])
            if address
        ]
        for field in ("from", "reply-to", "to", "cc")
    }
    return Letter(mask(entry.subject), mask(body), addresses, parts, any(hidden for _, hidden in texts), mask.found)


def _leaves(part: EmailMessage, id: str, shown: bool = True) -> Iterator[tuple[str, EmailMessage, bool]]:
    """With IMAP's part numbers. Of alternatives Mail shows the richest, and the others could say anything."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield id or "1", part, shown
        return
    children = cast(list[EmailMessage], part.get_payload())
    texts = [child for child in children if _is_text(child) or child.get_content_maintype() == "multipart"]
    passed_over = texts[:-1] if part.get_content_subtype() == "alternative" else []
    for number, child in enumerate(children, 1):
        yield from _leaves(child, f"{id}.{number}".lstrip("."), shown and child not in passed_over)


def _is_text(part: EmailMessage) -> bool:
    plain = part.get_content_type() in ("text/plain", "text/html")
    return plain and not part.is_attachment() and not part.get_filename()


def _content(part: EmailMessage) -> bytes:
    if part.is_multipart():
        return b"".join(inner.as_bytes() for inner in cast(list[EmailMessage], part.get_payload()))
    return cast(bytes, part.get_payload(decode=True) or b"")


def _text(part: EmailMessage, data: bytes, effort: Effort) -> tuple[str, bool]:
    # As browsers read the labels: mail that says Latin-1 or GB2312 is written in their larger successors.
    text: str = webencodings.decode(data[:_MAX_MARKUP], webencodings.lookup(part.get_content_charset("")) or "utf-8")[0]
    text, hidden = from_html(text, effort) if part.get_content_subtype() == "html" else (visible(text).strip(), False)
    return text + CUT * (len(data) > _MAX_MARKUP), hidden


def _texts(part: EmailMessage, data: bytes, effort: Effort) -> Iterator[str]:
    """All the words in a text file or an attached message."""
    name = (part.get_filename() or "").lower()
    if part.get_content_maintype() == "message" or name.endswith(".eml"):
        message = _message(data)
        yield str(message["subject"] or "")
        for _, inner, _ in _leaves(message, ""):
            yield from _texts(inner, _content(inner), effort)
    elif part.get_content_type() in ("text/plain", "text/html") or name.endswith(".txt"):
        yield _text(part, data, effort)[0][:_MAX_TEXT]
