"""What Safari and Chrome share. No JavaScript runs: each step of the shipped page scripts is modelled by name.

A tab keeps its `history` and its `place` in it. `unseen` stands for a browser that tells a page nothing of them.
"""

import json
import re
from collections.abc import Mapping
from typing import Any, ClassVar
from urllib.parse import urlsplit

from gateway.simulator.apps import x_site
from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import Node, node, unmodelled
from gateway.workers.applescript.events import Event
from gateway.workers.applescript.failures import Refusal

_SCRIPT = re.compile(r"// (\S+\.js)\n.*?^(\{\"origin\".*?)$", re.MULTILINE | re.DOTALL)
_CODE = re.compile(r"; else (\w+): try \{\n(?P<code>.*)\n;break \1 \} catch", re.DOTALL)
_TITLES = {"example.com": "Example Domain", "x.com": "X"}


def tab(number: int, *history: str | None, **others: object) -> Node:
    blank = {"key": number, "history": history, "place": len(history) - 1, "loads": 1, "unseen": False, "page": {}}
    return node("tab", blank | others)


def window(id: int | str, *tabs: Node) -> Node:
    return node("window", {"id": id, "current": 1, "mode": "normal"}, *tabs)


def address(tab: Node) -> Any:
    return tab["history"][tab["place"]]


class Browser(Model):
    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {"application": ("window",), "window": ("tab",)}
    BLANK: ClassVar[str | None]
    SCRIPTS_OFF: ClassVar[int]

    def get(self, node: Node, name: str) -> Any:
        if node.kind == "tab" and name == "URL":
            return address(node)
        if node.kind == "tab" and name in ("name", "title"):
            host = urlsplit(address(node) or "").hostname or ""
            return _TITLES.get(host, f"Page on {host}") if "." in host else "Untitled"
        if node.kind == "tab" and name == "text" and name not in node:
            return f"{self.get(node, 'name')}\nThis is a sample page."
        if name in ("current tab", "active tab"):
            return next(iter(node.children("tab")[node["current"] - 1 :]), None)
        return super().get(node, name)

    def set(self, node: Node, name: str, value: Any) -> None:
        if (node.kind, name) != ("tab", "URL"):
            return super().set(node, name, value)
        kept = [each for each in node["history"][: node["place"] + 1] if each != self.BLANK]
        node["history"], node["place"], node["page"] = [*kept, value], len(kept), {}
        return None

    def new(self, kind: str, container: Node) -> Node:
        return tab(self.serial(), self.BLANK) if kind == "tab" else super().new(kind, container)

    def new_window(self, id: int | str) -> Node:
        return self.root.add(window(id, tab(self.serial(), self.BLANK)), 0)

    def do_close(self, event: Event) -> None:
        for each in self.targets(event.direct):
            parent = each.parent
            if parent is None or parent.kind != "window" or len(parent.children("tab")) == 1:
                (parent if parent and parent.kind == "window" else each).remove()
                continue
            current = parent["current"] - (each.position() + 1 < parent["current"])
            each.remove()
            parent["current"] = min(current, len(parent.children("tab")))

    def go(self, tab: Node, by: int) -> bool:
        if 0 <= tab["place"] + by < len(tab["history"]):
            tab["place"], tab["page"], tab["loads"] = tab["place"] + by, {}, tab["loads"] + 1
        return True

    def javascript(self, tab: Node, source: str) -> Any:
        if not self.root["allows JavaScript"]:
            raise Refusal(self.SCRIPTS_OFF, "Allow JavaScript from Apple Events is turned off.")
        if not (script := _SCRIPT.search(source)):
            raise unmodelled("JavaScript other than the gateway's page scripts")
        data, url = json.loads(script[2]), urlsplit(address(tab) or "")
        if data["origin"] != f"{url.scheme}://{url.netloc}":
            return "mac-gateway:moved"
        if script[1] == "twitter/x.js":
            return json.dumps(x_site.step(self.root, tab, address(tab), data))
        answer = json.dumps(self._step(tab, data))
        return self._evaluate(tab, code["code"].strip(" ;\n")) if (code := _CODE.search(source)) else answer

    def _step(self, tab: Node, data: dict[str, Any]) -> object:
        match data["step"]:
            case "neighbour":
                known = {} if tab["unseen"] else dict(enumerate(tab["history"]))
                return {"alone": len(tab["history"]) < 2, "url": known.get(tab["place"] + data["by"]) or ""}
            case "go" | "reload":
                return self.go(tab, data.get("by", 0))
            case "mark":
                tab["page"] = tab["page"] | {"ran": data["mark"]}
                return True
            case "marked":
                return bool(tab["page"].get("ran") == data["mark"])
        raise unmodelled(f"the step {data['step']!r} of a page script")

    def _evaluate(self, tab: Node, code: str) -> Any:
        known = {"document.title": self.get(tab, "name"), "location.href": address(tab), "undefined": None}
        if code in known:
            return known[code]
        if sum_ := re.fullmatch(r"(\d{1,9}) *\+ *(\d{1,9})", code):
            return int(sum_[1]) + int(sum_[2])
        if thrown := re.fullmatch(r"throw \"(.*)\"", code):
            return f"mac-gateway:threw:{thrown[1]}"
        raise unmodelled("JavaScript beyond document.title, location.href, undefined, a sum and throw")
