"""Comparing text, and showing untrusted text to the owner so that nothing in it is hidden."""

import re
import unicodedata
from collections.abc import Iterator

_NOT_PLAIN = re.compile(r"[^\t\n\x20-\x7e]")
_UNSEEN_CATEGORIES = frozenset({"Cc", "Cf", "Cn", "Co", "Cs", "Zl", "Zp", "Zs"})
# Marks and letters that draw nothing: joiners, fillers, variation selectors, and the blank braille cell.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")


def fold(text: str) -> str:
    """Text as it is compared: without regard to letter case or Unicode form."""
    return unicodedata.normalize("NFC", text).casefold()


def app_key(name: str) -> str:
    """An app's name as it is compared. Some, such as WhatsApp's, start with a direction mark."""
    return fold(name).strip(" \u200e\u200f").removesuffix(".app")


def pieces(text: str) -> Iterator[tuple[str, bool]]:
    """The text in order, as (piece, unseen). An invisible or direction-changing character comes as `U+202E`."""
    start = 0
    for match in _NOT_PLAIN.finditer(text):
        if _is_unseen(text, match.start()):
            yield text[start : match.start()], False
            yield f"U+{ord(match[0]):04X}", True
            start = match.end()
    yield text[start:], False


def for_terminal(text: str) -> str:
    return "".join(f"<{piece}>" if unseen else piece for piece, unseen in pieces(text))


def _is_unseen(text: str, at: int) -> bool:
    character = text[at]
    if unicodedata.category(character) not in _UNSEEN_CATEGORIES and not _BLANK.match(character):
        return False
    before, after = text[max(at - 2, 0) : at], text[at + 1 : at + 2]
    if character == "\ufe0f":
        return not _is_emoji(before[-1:])
    if character == "\u200d":
        return not (_is_emoji(before.removesuffix("\ufe0f")[-1:]) and _is_emoji(after))
    return True


def _is_emoji(character: str) -> bool:
    return character > "\u2000" and unicodedata.category(character) in ("So", "Sk")
