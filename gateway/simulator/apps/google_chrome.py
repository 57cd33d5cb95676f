"""Chrome, whose tabs have ids."""

from typing import Any

from gateway.simulator.apps.browser import Browser
from gateway.simulator.events.objects import Node
from gateway.workers.applescript.events import Event, Ref


class Simulated(Browser):
    BLANK = "chrome://newtab/"
    SCRIPTS_OFF = 12

    def get(self, node: Node, name: str) -> Any:
        if (node.kind, name) == ("tab", "id"):
            return str(node["key"])
        return super().get(node, "current" if name == "active tab index" else name)

    def set(self, node: Node, name: str, value: Any) -> None:
        super().set(node, "current" if name == "active tab index" else name, value)

    def reference(self, node: Node) -> Ref:
        if node.kind == "tab":
            return self.reference(node.ancestor("window")).every("tab").by_id(self.get(node, "id"))
        return super().reference(node)

    def do_make(self, event: Event) -> Node:
        if event.parameters["new"].name == "window":
            made = self.new_window(str(self.serial()))
            made["mode"] = event.parameters.get("with properties", {}).get("mode", "normal")
            return made
        made = super().do_make(event)
        made.ancestor("window")["current"] = made.position() + 1
        return made

    def do_execute(self, event: Event) -> Any:
        return self.javascript(self.targets(event.direct)[0], event.parameters["javascript"])

    def do_reload(self, event: Event) -> None:
        self.go(self.targets(event.direct)[0], 0)

    def do_go_back(self, event: Event) -> None:
        self.go(self.targets(event.direct)[0], -1)

    def do_go_forward(self, event: Event) -> None:
        self.go(self.targets(event.direct)[0], 1)
