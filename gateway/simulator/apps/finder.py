"""Finder: the selection, disks, aliases, and the Trash, which is the real folder `.Trash` in the simulated `~`."""

import shutil
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar

from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import Node, node, unmodelled
from gateway.workers.applescript.events import Event, Ref
from gateway.workers.applescript.failures import Refusal

_ALIAS = b"book\0\0\0\0mark\0\0\0\0"


class Simulated(Model):
    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {"application": ("disk",)}

    def get(self, node: Node, name: str) -> Any:
        if name == "trash":
            return node.children("trash-object")[0]
        if name == "selection":
            return [self._named(self.world.home.resolve() / path) for path in node[name]]
        return super().get(node, name)

    def elements(self, node: Node, kind: str) -> list[Node]:
        if (node.kind, kind) == ("trash-object", "item"):
            return [_item(path) for path in sorted(self._trash().iterdir())]
        return super().elements(node, kind)

    def do_delete(self, event: Event) -> Any:
        path = self._own(event.direct)
        place, number = self._trash() / path.name, 1
        while place.exists():
            number += 1
            place = place.with_name(f"{path.stem} {number}{path.suffix}")
        if not self.document["ignores_writes"]:
            path.rename(place)
        return self._named(place)

    def do_empty(self, event: Event) -> None:
        if not any(self._trash().iterdir()):
            raise Refusal(-128, "The operation can’t be completed.")
        if not self.document["ignores_writes"]:
            shutil.rmtree(self._trash())

    def do_eject(self, event: Event) -> None:
        for disk in self.targets(event.direct):
            if disk["in use"]:
                raise Refusal(-47, "The disk is in use.")
            disk.remove()

    def do_make(self, event: Event) -> Any:
        given = event.parameters
        if given["new"].name != "alias file":
            raise unmodelled(f"making a new {given['new'].name} in Finder")
        place = self._own(given["at"]) / given["with properties"]["name"]
        if place.exists():
            raise Refusal(-48, "An item with that name already exists.")
        if not self.document["ignores_writes"]:
            place.write_bytes(_ALIAS + bytes(self._own(given["to"]).relative_to(self.world.home.resolve())))
        return self._named(place)

    def _trash(self) -> Path:
        trash = self.world.home.resolve() / ".Trash"
        trash.mkdir(exist_ok=True)
        return trash

    def _own(self, path: Path) -> Path:
        if not path.resolve().is_relative_to(self.world.home.resolve()):
            raise unmodelled("files outside the simulated home")
        if not path.exists():
            raise Refusal(-43, "File not found.")
        return path.resolve()

    def _named(self, path: Path) -> Ref:
        ref = Ref(self.app).prop("startup disk")
        for name in path.parts[1:-1]:
            ref = ref.every("folder").named(name.replace(":", "/"))
        return ref.every("folder" if path.is_dir() else "document file").named(path.name.replace(":", "/"))


def _item(path: Path) -> Node:
    changed = datetime.fromtimestamp(path.lstat().st_mtime).astimezone()
    return node("item", {"name": path.name, "URL": path.as_uri(), "modification date": changed})
