"""The template environment and its filters."""

import math

import jinja2
from markupsafe import Markup, escape

from gateway import clock
from gateway.text import pieces


def environment() -> jinja2.Environment:
    loader = jinja2.PackageLoader("gateway.console")
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, auto_reload=False)
    templates.filters |= {"untrusted": untrusted, "minutes_left": minutes_left, "iso": clock.iso}
    return templates


def untrusted(text: str) -> Markup:
    """Text from an agent or an app, with whatever could hide in it made visible."""
    mark = Markup('<mark class="unseen">{}</mark>')
    return Markup().join(mark.format(piece) if unseen else escape(piece) for piece, unseen in pieces(text))


def minutes_left(moment: float) -> int:
    return max(math.ceil((moment - clock.now()) / 60), 0)
