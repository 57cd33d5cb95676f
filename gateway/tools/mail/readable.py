"""The text that a person sees in a message. What HTML hides is left out, since only a model would read it."""

import re
import time
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

lazy import tinycss2
lazy from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
lazy from tinycss2 import color4, parse_component_value_list

# Parsing holds the interpreter, and takes quadratic time on deep nesting.
MAX_TAGS = 20_000
MAX_SECONDS = 3.0
CUT = "\n[The rest of this message is too long to read.]"
_INVISIBLE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u180e\u200b\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff\U000e0000-\U000e01ef]"
    "|(?<![^\\s\u200c])\u200c"
)
_NOT_SHOWN = frozenset({"head", "style", "script", "template", "title", "iframe", "noembed", "noframes", "datalist"})
_BLOCK = re.compile("p|div|br|hr|tr|li|d[ltd]|[ou]l|h[1-6]|table|pre|blockquote|section|article|header|footer|center")
_RELEVANT = re.compile("display|visibility|opacity|font|color|background|height|width|overflow|indent|left|top|clip")
_PIXELS = {"pt": 4 / 3, "rem": 16.0, "in": 96.0, "cm": 37.8, "mm": 3.78, "vw": 8.0, "vh": 8.0}
_Colour = tuple[float, ...]


@dataclass(frozen=True, slots=True)
class _Look:
    """What an element passes down. A background of None is a picture, on which any colour may show."""

    gone: bool = False
    invisible: bool = False
    size: float = 16
    colour: _Colour = (0, 0, 0, 1)
    background: _Colour | None = (1, 1, 1, 1)
    preformatted: bool = False

    @property
    def hidden(self) -> bool:
        behind = self.background
        blends = behind is not None and all(abs(self.colour[n] - behind[n]) < 0.06 for n in range(3))
        return self.gone or self.invisible or self.size < 4 or self.colour[3] < 0.1 or blends


class Effort:
    """Anyone can send the owner mail, so the work that one message can cause is bounded."""

    def __init__(self) -> None:
        self._end = time.thread_time() + MAX_SECONDS

    def check(self) -> None:
        if time.thread_time() > self._end:
            raise ValueError("The markup is too intricate")


def visible(text: str) -> str:
    return _INVISIBLE.sub("", re.sub(r"\r\n?", "\n", text))


def from_html(html: str, effort: Effort) -> tuple[str, bool]:
    """The text, with each link's address after it, and whether any hidden text was left out."""
    *kept, last = html.split("<", MAX_TAGS)
    tree = LexborHTMLParser("<".join(kept) if "<" in last else html)
    rules, pieces, concealed = _rules(tree, effort), [], False
    stack: list[tuple[LexborNode | str, _Look]] = [(tree.root or "", _Look())]
    while stack:
        effort.check()
        node, look = stack.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.is_text_node:
            text = visible(node.text_content or "")
            if look.hidden:
                concealed |= bool(text.strip())
            else:
                pieces.append(text if look.preformatted else re.sub(r"\s+", " ", text))
        elif node.is_element_node and node.tag not in _NOT_SHOWN:
            look = _restyled(look, node, rules.get(node.mem_id, []))
            before, after = ("", "") if look.gone else _edges(node, look)
            children = reversed(list(node.iter(include_text=True)))
            stack += [(after, look), *((child, look) for child in children), (before, look)]
    # NUL stands for a block's edge, of which any number make one line break.
    text = re.sub(r"\0[\0 ]*", "\n", re.sub(r" {2,}", " ", "".join(pieces)))
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(line.strip() for line in text.split("\n"))).strip()
    return text + CUT * ("<" in last), concealed


def _edges(node: LexborNode, look: _Look) -> tuple[str, str]:
    if node.tag == "a" and not look.hidden:
        address = (node.attributes.get("href") or "").strip()
        if address.lower().startswith(("http://", "https://")) and address != node.text(strip=True):
            return "", f" <{quote(address, safe='%/:?#[]@!$&()*+,;=', errors='ignore')}>"
    special = {"br": ("\n", ""), "p": ("\0", "\n\0"), "li": ("\0- ", "\0"), "td": ("", " "), "th": ("", " ")}
    return special.get(node.tag or "") or (("\0", "\0") if _BLOCK.fullmatch(node.tag or "") else ("", ""))


def _declarations(css: Any) -> list[Any]:
    found = tinycss2.parse_blocks_contents(css, skip_comments=True, skip_whitespace=True)
    return [each for each in found if each.type == "declaration" and _RELEVANT.search(each.lower_name)]


def _rules(tree: LexborHTMLParser, effort: Effort) -> dict[int, list[Any]]:
    """Each element's declarations from style sheets, in their order. Rules for particular screens are passed over."""
    rules: list[Any] = []
    for rule in tinycss2.parse_stylesheet("\n".join(sheet.text() for sheet in tree.css("style"))[:200_000]):
        general = rule.type == "at-rule" and re.fullmatch(
            r"\s*(only )?(all|screen)\s*", tinycss2.serialize(rule.prelude)
        )
        rules += tinycss2.parse_rule_list(rule.content or []) if general else [rule]
    applied: dict[int, list[Any]] = {}
    for rule in [rule for rule in rules if rule.type == "qualified-rule"]:
        if declarations := _declarations(rule.content):
            for selector in re.sub(r"\(.*\)", "()", tinycss2.serialize(rule.prelude)[:5000]).split(","):
                for id in _selected(tree, selector, effort):
                    applied.setdefault(id, []).extend(declarations[-20:])
    return applied


def _selected(tree: LexborHTMLParser, selector: str, effort: Effort) -> set[int]:
    """One descendant step at a time, and without functions or `~`, on all of which lexbor can take very long."""

    def inside(node: LexborNode | None, outer: set[int]) -> bool:
        effort.check()
        while node is not None and node.mem_id not in outer:
            node = node.parent
        return node is not None

    if re.search(r"[(~]|:(?!root|(first|last|only)-child)", selector):
        return set()
    found: set[int] = set()
    for number, step in enumerate(re.sub(r" ?([>+]) ?", r"\1", " ".join(selector.split())).split()):
        effort.check()
        try:
            found = {node.mem_id for node in tree.css(step) if not number or inside(node.parent, found)}
        except SelectolaxError:
            return set()
    return found


def _restyled(look: _Look, node: LexborNode, rules: list[Any]) -> _Look:
    given = node.attributes
    if look.gone or "hidden" in given:
        return replace(look, gone=True)
    style = {"color": given.get("color") or given.get("text") or ("blue" if node.tag == "a" else "")}
    style["background"] = "url(" if given.get("background") else given.get("bgcolor") or ""
    for each in sorted([*rules, *_declarations((given.get("style") or "")[:20_000])], key=lambda each: each.important):
        name = re.sub(r"^(background)-(color|image)$|^(font)-size$", r"\1\3", each.lower_name)
        style[name] = tinycss2.serialize(each.value).strip().lower()

    def below(limit: float, *names: str) -> bool:
        return any((value := _length(style.get(name, ""), 16)) is not None and value < limit for name in names)

    clipped = "hidden" in style.get("overflow", "") and below(2, "height", "max-height", "width", "max-width")
    away = below(-500, "text-indent", "left", "top", "margin-left", "margin-top") or "rect(0" in style.get("clip", "")
    size, paint = _length(style.get("font", ""), look.size), _colour(style["background"])
    background = paint if paint and paint[3] > 0.5 else look.background
    return _Look(
        gone=style.get("display") == "none" or below(0.1, "opacity") or clipped or away,
        invisible=style["visibility"] in ("hidden", "collapse") if "visibility" in style else look.invisible,
        size=16 if size is None and style.get("font", "inherit") != "inherit" else look.size if size is None else size,
        colour=_colour(style["color"]) or look.colour,
        background=None if re.search(r"(url|gradient|var)\(", style["background"]) else background,
        preformatted=look.preformatted or node.tag == "pre",
    )


def _length(value: str, em: float) -> float | None:
    if not (match := re.match(r"(-?\d*\.?\d+)([a-z%]*)", value[:40])):
        return None
    return float(match[1]) * (_PIXELS | {"em": em, "%": em / 100}).get(match[2], 1)


def _colour(value: str) -> _Colour | None:
    for token in parse_component_value_list(re.sub("^(?=[0-9a-fA-F]{6}$)", "#", value)):
        if isinstance(colour := color4.parse_color(token), color4.Color) and colour.space in ("srgb", "hsl", "hwb"):
            return (*(part or 0 for part in colour.to("srgb").coordinates), colour.alpha)
    return None
