"""Telling whether two phone numbers or addresses are the same, however each is written."""

import re
import unicodedata

from gateway.tools.lists import fold

_NUMBER = re.compile(r"(\+?[\d ().\-/\u2010-\u2015]+)(?:(?:x|ext\.?|[,;#]).*|\([a-z_]+\))?")
_SHORTEST = 7
"""Anything shorter is a short code, which has no country."""


def bare(handle: str) -> str:
    """An address in lower case, or a number's digits, with `+` if it names its country."""
    # Contacts wraps pasted numbers in invisible direction marks.
    seen = "".join(each for each in unicodedata.normalize("NFKC", handle) if unicodedata.category(each) != "Cf")
    text = re.sub(r"^(?:mailto|tel|sms):", "", fold(seen).strip())
    if "@" in text or not (number := _NUMBER.fullmatch(text.replace("(+", "+"))):
        return text
    digits = "".join(each if each == "+" else str(int(each)) for each in re.findall(r"[+\d]", _trunkless(number[1])))
    return re.sub(r"^(?:00|011)(?=\d{9})", "+", digits)


def bucket(handle: str) -> str:
    """What any two forms of one `bare` handle have in common."""
    return handle[-_SHORTEST:] if handle.lstrip("+").isdigit() else handle


def same(one: str, other: str) -> bool:
    """For `bare` handles. A number written without its country matches that number in any country."""
    if one == other:
        return bool(one)
    short, long = sorted((one.lstrip("0"), other.lstrip("0")), key=len)
    if not (short.isdigit() and len(short) >= _SHORTEST and long.endswith(short)):
        return False
    lead = long.removesuffix(short)
    if lead.startswith(("+1", "+7")):  # the only country codes of one digit, so the rest is an area code
        return len(lead) == 2
    return lead in ("", "1", "+") or (lead.startswith("+") and 3 <= len(lead) <= 4)


def _trunkless(number: str) -> str:
    return number.replace("(0)", "") if number.startswith(("+", "00")) else number
