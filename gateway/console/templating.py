"""The template environment and its filters."""

import re

import jinja2
from markupsafe import Markup

from gateway import clock
from gateway.agents import PLACES, SCOPES
from gateway.console import asking, wording
from gateway.console.assets import asset
from gateway.console.timeline import named
from gateway.console.untrusted import character_name, lookalikes, untrusted
from gateway.rules import describe

_LONG_CHARACTERS = 1200
_LONG_LINES = 16
_HEAVY = re.compile(r"(?:[\t\n -~]*+[^\t\n -~]){5000}")


def environment() -> jinja2.Environment:
    loader = jinja2.PackageLoader("gateway.console")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, auto_reload=False, trim_blocks=True
    )
    spoken = wording.app_name, wording.counted, wording.day_name, wording.local, wording.minutes_left, wording.relative
    filters = (
        *spoken,
        untrusted,
        character_name,
        posing_letters,
        with_code,
        clock.iso,
        asking.spans,
        asking.step_endings,
    )
    templates.filters |= {function.__name__: function for function in filters}
    templates.tests |= {
        "long": is_long,
        "heavy": is_heavy,
        "matching": lambda text, pattern: re.search(pattern, text) is not None,
    }
    templates.globals |= {"asset": asset, "now": lambda: clock.now(), "SCOPES": SCOPES, "PLACES": PLACES}
    templates.globals |= {each.__name__: each for each in (named, describe, asking.earlier_calls, asking.read_outside)}
    return templates


def with_code(sentence: str) -> Markup:
    """One of the gateway's own messages, which may quote anything, with its `commands` set as code."""
    return Markup(re.sub("`([^`<]+)`", r"<code>\1</code>", str(untrusted(sentence))))


def posing_letters(texts: list[str]) -> list[str]:
    return sorted({letter for text in texts for letters in lookalikes(text).values() for letter in letters})


def is_long(text: str) -> bool:
    """Whether it is more than a phone shows at once."""
    return len(text) > _LONG_CHARACTERS or sum(map(bool, text.splitlines())) > _LONG_LINES


def is_heavy(text: str) -> bool:
    """Whether it could need thousands of marks. A few such requests would make the inbox too large to open."""
    return _HEAVY.match(text) is not None
