"""Text from an agent or an app as HTML, with whatever could hide or deceive in it made visible."""

import re
import unicodedata
from functools import lru_cache
from html import escape

from markupsafe import Markup

from gateway.console.wording import counted
from gateway.text import pieces

_GAP = re.compile(r"(?<![ \t\n])([ \t\n]{6,})")
_TOKEN = re.compile(r"[\w.@:/+=?&%\u0300-\u036f-]+")
_WORD = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"@|://")
_PILE = re.compile("(?<=[{0}]{{3}})[{0}]".format("\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff"))
"""Accents beyond the third on one letter, which can be stacked to cover the lines around."""

_ALIKE_SCRIPTS = frozenset({"LATIN", "CYRILLIC", "GREEK", "ARMENIAN", "CHEROKEE", "COPTIC", "LISU", "CANADIAN"})
_PASS_FOR_LATIN = frozenset("аеорсухіјѕԁӏһԛԝАВЕКМНОРСТУХІЈЅӀαικνορυΑΒΕΖΗΙΚΜΝΟΡΤΥΧհոսօց")
_UNITS = frozenset("μΩ")
_RESTYLED = frozenset({"MATHEMATICAL", "FULLWIDTH", "KELVIN", "SCRIPT", "ROMAN", "SMALL"})


def untrusted(text: str) -> Markup:
    """With each `mark.unseen` turned back into its character, the element's text is exactly `text`."""
    odd = lookalikes(text)
    html = "".join(_unseen(piece) if unseen else _seen(piece, odd) for piece, unseen in pieces(text))
    return Markup(_GAP.sub(_gap, html))


def lookalikes(text: str) -> dict[str, frozenset[str]]:
    """For each word or address that holds letters posing as those of another alphabet, those letters."""
    if text.isascii():
        return {}
    # Russian has words such as "сор", which are suspect only where nothing else is written in their alphabet.
    in_use = {_script(letter) for letter in set(text) - _PASS_FOR_LATIN}
    tokens = (token for token in dict.fromkeys(_TOKEN.findall(text)) if not token.isascii())
    return {token: letters for token in tokens if (letters := _posing(token, in_use))}


def character_name(character: str) -> str:
    return unicodedata.name(character, "unnamed").title()


def _posing(token: str, in_use: set[str]) -> frozenset[str]:
    beside_ascii = re.search("[A-Za-z]", token) is not None
    if beside_ascii and _ADDRESS.search(token):
        return frozenset(each for each in token if not each.isascii() and _script(each) not in _UNSPACED)
    found = set()
    for word in _WORD.findall(token):
        letters = set(word)
        scripts = set(map(_script, letters - _UNITS))
        mixed = len(scripts & _ALIKE_SCRIPTS) > 1
        disguised = letters <= _PASS_FOR_LATIN and (beside_ascii or (len(word) > 1 and not scripts <= in_use))
        for letter in letters:
            script = _script(letter)
            if (script in _RESTYLED and beside_ascii) or (script in _ALIKE_SCRIPTS and (mixed or disguised)):
                found.add(letter)
    return frozenset(letter for letter in found if not letter.isascii())


_UNSPACED = frozenset({"CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI"})
"""Prose in these scripts runs straight into an address, and none of their letters passes for a Latin one."""


@lru_cache(maxsize=4096)
def _script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0]


def _unseen(code: str) -> str:
    return f'<mark class="unseen">{code}</mark>'


def _seen(piece: str, odd: dict[str, frozenset[str]]) -> str:
    if piece.isascii():
        return escape(piece)
    parts, start = [], 0
    for token in _TOKEN.finditer(piece) if odd else ():
        if letters := odd.get(token[0]):
            parts.append(escape(piece[start : token.start()]))
            parts += (_lookalike(each) if each in letters else escape(each) for each in token[0])
            start = token.end()
    html = "".join([*parts, escape(piece[start:])])
    return _PILE.sub(lambda accent: _unseen(f"U+{ord(accent[0]):04X}"), html)


@lru_cache(maxsize=4096)
def _lookalike(character: str) -> str:
    return f'<mark class="lookalike" title="{character_name(character)}">{character}</mark>'


def _gap(match: re.Match[str]) -> str:
    """A stretch of nothing would pass for the end of the text, so it is folded to a label."""
    blank = match[0]
    lines = blank.count("\n") - 1
    if lines < 4 and len(blank.expandtabs(4)) < 120:
        return blank
    label = counted(lines, "blank line") if lines >= 4 else counted(len(blank), "blank character")
    return f'<span class="gap" data-label="{label}">{blank}</span>'
