"""Notes: HTML bodies, locked notes, and a trash that is just another folder."""

import html
import re
from collections.abc import Mapping
from datetime import datetime
from html.parser import HTMLParser
from typing import Any, ClassVar

from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import Node, node
from gateway.simulator.events.specifiers import Place
from gateway.workers.applescript.events import Ref
from gateway.workers.applescript.failures import Refusal

_BLOCKS = ("div", "p", "h1", "h2", "h3", "li", "tr")


def identifier(entity: str, number: int) -> str:
    return f"x-coredata://00000000-0000-4000-8000-000000000000/IC{entity}/p{number}"


def note(number: int, text: str, when: datetime, *attachments: Node, **others: object) -> Node:
    properties = {"id": identifier("Note", number), "creation date": when, "modification date": when}
    flags = {"password protected": False, "shared": False}
    given = {name.replace("_", " "): value for name, value in others.items()}
    return node("note", properties | _content(text) | flags | given, *attachments)


def folder(number: int, name: str, *children: Node, shared: bool = False, trash: bool = False) -> Node:
    """`trash` is the simulator's own mark: the dictionary has no such property."""
    properties = {"id": identifier("Folder", number), "name": name, "shared": shared, "trash": trash}
    return node("folder", properties, *children)


def _content(text: str) -> dict[str, object]:
    lines = text.split("\n")
    body = "".join(f"<div>{html.escape(line, quote=False) or '<br>'}</div>\n" for line in lines)
    return {"name": next((line.strip() for line in lines if line.strip()), "New Note"), "body": body, "plaintext": text}


class _Rendering(HTMLParser):
    """The text that a browser engine makes of HTML. White space collapses unless a style keeps it."""

    def __init__(self, body: str) -> None:
        super().__init__()
        self.text = ""
        self._keeps = [False]
        self.feed(body)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br":
            self.text += "\n"
        elif tag in _BLOCKS:
            self._end_line()
            self._keeps.append(self._keeps[-1] or "pre-wrap" in (dict(attrs).get("style") or ""))

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS and len(self._keeps) > 1:
            self._end_line()
            self._keeps.pop()

    def handle_data(self, data: str) -> None:
        if not self._keeps[-1]:
            data = re.sub(r"[ \t\r\n]+", " ", data)
            data = data.lstrip(" ") if self.text[-1:] in ("", "\n", " ") else data
        self.text += data

    def _end_line(self) -> None:
        if self.text[-1:] not in ("", "\n"):
            self.text += "\n"


class Simulated(Model):
    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "application": ("account",),
        "folder": ("folder", "note"),
        "note": ("attachment",),
    }

    def elements(self, node: Node, kind: str) -> list[Node]:
        if node.kind in ("application", "account") and kind in ("folder", "note"):
            return list(node.descendants(kind))
        return super().elements(node, kind)

    def get(self, node: Node, name: str) -> Any:
        if name == "container":
            return node.parent
        if name in ("body", "plaintext") and node["password protected"]:
            return ""
        if name == "default account":
            return node.children("account")[0]
        if name == "default folder":
            return node.children("folder")[0]
        return super().get(node, name)

    def set(self, node: Node, name: str, value: Any) -> None:
        if name != "body":
            return super().set(node, name, value)
        if node["password protected"]:
            raise Refusal(-10000, "The note is locked.")
        # As in the real app, writing the body destroys whatever the HTML does not carry.
        node.data["elements"].clear()
        for each, content in _content(_Rendering(value).text.removesuffix("\n")).items():
            node[each] = content
        node["modification date"] = datetime.now().astimezone()
        return None

    def new(self, kind: str, container: Node) -> Node:
        if kind == "note" and container.kind == "folder":
            return note(self.serial(), "", datetime.now().astimezone(), shared=container["shared"])
        return super().new(kind, container)

    def delete(self, node: Node) -> None:
        """A note goes to its account's trash. From there, or in an account without one, it is gone."""
        trash = [each for each in node.ancestor("account").children("folder") if each["trash"]]
        if node.kind == "note" and trash and not node.ancestor("folder")["trash"]:
            trash[0].add(node)
        else:
            node.remove()

    def move(self, node: Node, place: Place) -> None:
        """Another account gets a copy, with a new id."""
        if node.ancestor("account").data is not place.container.ancestor("account").data:
            node["id"] = identifier("Note", self.serial())
        node["shared"] = place.container["shared"]
        super().move(node, place)

    def reference(self, node: Node) -> Ref:
        return Ref(self.app).every(node.kind).by_id(node["id"])
