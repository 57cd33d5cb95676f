"""Searching a store for words: SQLite narrows the rows down, and Python has the last word on what is shown."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from gateway.errors import CallError
from gateway.text import fold

MAX_WORDS = 30
_SIFTED = 4
_QUOTES = str.maketrans("‘’“”", "''\"\"")


def comparable(text: str) -> str:
    return " ".join(fold(text).translate(_QUOTES).split())


class Words:
    """All of a query's words, in any order and letter case. Double quotes keep a phrase together."""

    def __init__(self, query: str) -> None:
        plain = unicodedata.normalize("NFC", query).translate(_QUOTES)
        self._terms = [comparable(phrase or word) for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', plain)]
        pieces = set(re.findall(r"""[^\s'"\0]+""", plain))
        if not pieces or len(self._terms) > MAX_WORDS:
            raise CallError("invalid_arguments", f"Give from 1 to {MAX_WORDS} words to look for.", "")
        self._pieces = sorted(pieces, key=lambda piece: (-len(piece), piece))[:_SIFTED]
        self.sieves_suffice = plain.isascii() and set(self._terms) == set(map(fold, self._pieces))
        """Whether a text that passes all the sieves is sure to match."""

    def sieves(self, values: dict[str, object], *, long: bool = False) -> Iterator[Callable[[str], str]]:
        """Each makes, for a column, an SQL test that any matching text passes. Its parameters go into `values`.

        `long` is for columns of long text, where it pays to pass over those that are all ASCII first.
        """
        for number, piece in enumerate(self._pieces):
            name = f"word{number}"
            if piece.isascii():
                values[name] = "%" + re.sub(r"[%_\\]", r"\\\g<0>", piece) + "%"
                yield f"{{}} LIKE :{name} ESCAPE '\\'".format
                continue
            # LIKE knows letter case only in ASCII. GLOB is slow unless it starts at one plain letter.
            column, parts = "{0}", list(map(_any_case, piece))
            if plain := re.search(r"[^\W\d_]", "".join(each if _base(each) == each else " " for each in piece)):
                first, *others = _forms(plain[0])
                parts[: plain.end()] = first
                for other in others:
                    column = f"replace({column}, char({ord(other)}), char({ord(first)}))"
            values[name] = f"*{''.join(parts)}*"
            beyond_ascii = "length({0}) < length(CAST({0} AS BLOB)) AND " * (long and not fold(piece).isascii())
            yield f"({beyond_ascii}{column} GLOB :{name})".format

    def excerpt(self, text: str, length: int) -> str:
        """From shortly before the first of the words that it holds."""
        line = next((line for line in text.splitlines() if any(map(comparable(line).__contains__, self._terms))), text)
        places = [place for place in map(comparable(line).find, self._terms) if place >= 0]
        start = max(0, min(places, default=0) - length // 3)
        return " ".join(line.split())[start : start + length]

    def match(self, *texts: str) -> bool:
        whole = "\n".join(map(comparable, texts))
        return all(term in whole for term in self._terms)


def _base(character: str) -> str:
    return unicodedata.normalize("NFD", character)[0]


def _forms(character: str) -> list[str]:
    forms = {character, character.lower(), character.upper(), character.upper().lower()}
    return sorted(form for form in forms | ({"ς"} if "σ" in forms else set()) if len(form) == 1)


def _any_case(character: str) -> str:
    """An accent may be stored apart from its letter."""
    letters = "".join(sorted({*_forms(character), *_forms(_base(character))}))
    return (f"[{letters}]" if len(letters) > 1 or letters in "*?[" else letters) + "*" * (_base(character) != character)
