"""The documents that an app has open, behind the path guard. TextEdit, Preview and the iWork apps share this."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gateway.errors import CallError
from gateway.rules import Subject
from gateway.tools.call import Call
from gateway.tools.files import guarded, told, withheld
from gateway.tools.lists import listing, pick
from gateway.tools.paths import PathGuard
from gateway.tools.paths.names import key
from gateway.tools.waiting import unconfirmed, until
from gateway.workers.applescript import NotRunning, Ref, Term, application, its

_OPEN_SECONDS = 10

_drafts: set[tuple[int, str, str, str]] = set()
"""The agent, app, handle and name of each untitled document that an agent made. Any other may hold anything."""


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    """Its path, or a made-up name if it has none."""
    name: str
    path: Path | None
    modified: bool
    ref: Ref
    handle: str | None
    """What tells it from a later document of the same name: its own id, or its window's."""
    reachable: bool

    def facts(self) -> dict[str, str]:
        return {"Document": self.id if self.path else f"{self.name} (never saved)"}

    @property
    def subjects(self) -> list[Subject]:
        return [Subject("folder", str(Path(self.id).parent))] if self.path else []

    def named(self, call: Call) -> dict[str, object]:
        """For a result. Any agent may know the id of an untitled document, since it made that itself."""
        return ({} if self.path else {"id": self.id}) | told(call, id=self.id, name=self.name)


class Editor:
    """An app with documents. With `ids`, they have an `id` and a `file`; without, only a `path`."""

    def __init__(self, name: str, bundle_id: str, endings: Collection[str], *, ids: bool = False) -> None:
        self.name = name
        self.app = application(name, bundle_id)
        self._endings = endings
        self._ids = ids

    async def documents(self, call: Call) -> list[Document]:
        """Front to back, reachable or not. A closed app stays closed."""
        every = self.app.every("document")
        event = every.read("name", "modified", "file") if self._ids else every.read("modified", "path", key="name")
        try:
            rows = await call.send(event.without_launching())
            windows = [] if self._ids or not rows else await call.send(self.app.every("window").read("name"))
        except NotRunning:
            return []
        return await guarded(call, lambda guard: [self._document(call, guard, row, windows) for row in rows])

    async def known(self, call: Call) -> list[Document]:
        """Those that the agent may know to be open."""
        return [each for each in await self.documents(call) if each.reachable or not call.limited("folder")]

    async def target(self, call: Call, wanted: str | None) -> Document:
        """The document with this id, path or name, or else the front one. Pin its id."""
        documents = await self.known(call)
        if not documents:
            raise CallError("not_found", f"{self.name} has no document open.", "Open or create one first.")
        if wanted is not None:
            if "/" in wanted and all(each.id != wanted for each in documents if each.reachable):
                wanted = await self._spelled(call, wanted, documents)
            reachable = [each for each in documents if each.reachable]
            return pick(call, "open document", wanted, reachable, lambda each: each.name, lambda each: each.id)
        if not documents[0].reachable:
            message = (
                f"The front document in {self.name} is out of reach, or is an unsaved one that you did not create."
            )
            hint = "Open another, or ask the owner to save it within reach or to add its folder to file_roots."
            raise CallError("not_allowed", message, hint)
        return documents[0]

    async def list_open(self, call: Call) -> object:
        documents = await self.known(call)
        items = [
            {"id": each.id, "name": each.name, "unsaved_changes": each.modified, "front": each is documents[0]}
            for each in documents
            if each.reachable
        ]
        return listing(items, None) | withheld(call, len(documents) - len(items))

    async def create(self, call: Call) -> Document:
        before = {each.handle for each in await self.documents(call)}
        made = await call.send(self.app.make("document"), deadline=60)
        name = await call.send(made.get("name"))
        # An app that was closed brings the owner's own untitled documents back as it starts.
        new = [each for each in await self.documents(call) if each.name == name and each.handle not in before]
        if len(new) != 1 or new[0].handle is None:
            raise unconfirmed(self.name, "make a document")
        return await self._adopted(call, new[0])

    async def open(self, call: Call, path: str) -> Document:
        before = {each.handle for each in await self.documents(call)}
        item = await guarded(call, lambda guard: guard.document(path, self._endings))
        opened = await call.send(self.app.do("open", item.path), deadline=60)

        async def arrived() -> Document | None:
            for each in await self.documents(call):
                if each.path == item.path:
                    return each
                # An iWork app turns another app's file into an untitled document.
                if self._ids and not each.path and each.handle not in before and each.ref == opened:
                    return await self._adopted(call, each)
            return None

        if not (document := await until(_OPEN_SECONDS, arrived)):
            raise unconfirmed(self.name, "open the file")
        return document

    async def close(self, call: Call, *documents: Document, discard: bool = False) -> None:
        """Without `discard`, a change made in the last moment brings up the app's own question and is not lost."""
        for document in documents:
            await call.send(document.ref.do("close", saving=Term("no" if discard else "ask")))

        async def gone() -> bool:
            return {each.id for each in documents}.isdisjoint(each.id for each in await self.documents(call))

        if not await until(2, gone):
            raise unconfirmed(self.name, "close the document")

    async def _spelled(self, call: Call, typed: str, documents: list[Document]) -> str:
        item = await guarded(call, lambda guard: guard.existing(typed))
        return item.shown if any(each.path == item.path for each in documents) else typed

    async def _adopted(self, call: Call, document: Document) -> Document:
        _drafts.add((call.agent.id, self.name, str(document.handle), Path(document.name).stem))
        return await self.target(call, document.id)

    def _document(self, call: Call, guard: PathGuard, row: dict[str, Any], windows: list[dict[str, Any]]) -> Document:
        name, place = row["name"], row.get("file") or row.get("path")
        every = self.app.every("document")
        if self._ids:
            handle, ref = row["id"], every.by_id(row["id"])
        else:
            own = [window["id"] for window in windows if window["name"] in (name, Path(name).stem)]
            handle = str(own[0]) if len(own) == 1 else None
            ref = self.app.every("window").by_id(own[0]).prop("document") if handle else every.named(name)
        # With iCloud on, apps soon save an untitled document in a folder of their own.
        autosaves = f"/library/mobile documents/com~apple~{self.name.lower()}/"
        item = next(guard.visible([place]), None) if place else None
        mine = (call.agent.id, self.name, str(handle), Path(name).stem) in _drafts
        if not place or (autosaves in key(str(place)) and (mine or not item)):
            return Document(f"untitled-{handle}", name, None, row["modified"], ref, handle, mine)
        if not self._ids:
            ref = every.whose(its.prop("path").test("=", place)).at(1)
        if item:
            return Document(item.shown, name, item.path, row["modified"], ref, handle, True)
        return Document(str(place), name, Path(place), row["modified"], ref, handle, False)
