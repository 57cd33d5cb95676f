"""Addresses and subjects, checked so that none can add a header or a recipient that the owner does not see."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

MAX_RECIPIENTS = 50

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_LABEL = r"[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
_ADDRESS = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@{_LABEL}(?:\.{_LABEL})+")
_NAMED = re.compile(r'(?:"[^"]*"|[^"<>@])*<([^<>]*)>')
_ENTRY = re.compile(r'(?:"[^"]*"|[^,;])+')
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")


def one_line(text: str) -> str:
    if _CONTROL.search(text):
        raise ValueError("It must be one line, without control characters")
    return text


def addresses(text: str) -> list[str]:
    """The bare addresses in a list as people type it. Names are dropped, since a name can pose as an address."""
    found: dict[str, str] = {}
    for entry in filter(None, map(str.strip, _ENTRY.findall(one_line(text.strip())))):
        named = _NAMED.fullmatch(entry)
        address = named[1].strip() if named else entry
        # Mail programs decode "=?…?=" even inside an address, into something that the owner did not see.
        if len(address) > 254 or "=?" in address or not _ADDRESS.fullmatch(address):
            raise ValueError(f"{entry[:80]!r} is not an address in ASCII, such as name@example.com")
        found.setdefault(address.lower(), address)
    if not 1 <= len(found) <= MAX_RECIPIENTS:
        raise ValueError(f"Give from 1 to {MAX_RECIPIENTS} addresses")
    return list(found.values())


def _joined(value: object) -> object:
    return ", ".join(value) if isinstance(value, list) and all(isinstance(each, str) for each in value) else value


def _recipients(text: str) -> str:
    return ", ".join(addresses(text))


def _optional_recipients(text: str) -> str:
    return text.strip() and _recipients(text)


def _single(text: str) -> str:
    first, *others = addresses(text)
    if others:
        raise ValueError("Give one address")
    return first


_List = Annotated[str, Field(max_length=5000), BeforeValidator(_joined)]
Recipients = Annotated[_List, AfterValidator(_recipients)]
"""Bare addresses, joined by a comma and a space."""
OptionalRecipients = Annotated[_List, AfterValidator(_optional_recipients)]
Address = Annotated[str, Field(max_length=1000), AfterValidator(_single)]
Subject = Annotated[str, Field(max_length=900), AfterValidator(one_line)]
