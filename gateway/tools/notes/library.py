"""Finding folders and notes, in a number of events that does not depend on how many there are."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from gateway import clock
from gateway.errors import CallError
from gateway.tools.call import Call
from gateway.tools.containers import Container, choose, reachable
from gateway.tools.lists import exactly_one, pick
from gateway.tools.notes.trash import Trash, trash_among
from gateway.workers.applescript import Ref, application, its

NOTES = application("Notes", "com.apple.Notes")


@dataclass(frozen=True, slots=True)
class Folder(Container):
    account_id: str
    trash: Trash
    note_ids: list[str]

    @property
    def ref(self) -> Ref:
        return NOTES.every("folder").by_id(self.id)


@dataclass(frozen=True, slots=True)
class Note:
    id: str
    title: str
    text: str
    """Empty for a locked note, even while the owner has it open."""
    created: datetime
    modified: datetime
    locked: bool
    shared: bool
    folder: Folder

    @property
    def ref(self) -> Ref:
        return self.with_id(self.id)

    @staticmethod
    def with_id(id: str) -> Ref:
        return NOTES.every("note").by_id(id)

    def facts(self) -> dict[str, str]:
        return {"Note": self.title, "In": self.folder.path, "Last changed": clock.iso(self.modified)}

    def require_unlocked(self) -> None:
        if self.locked:
            raise CallError("permission_needed", "The note is locked.", "Only the owner can remove its lock, in Notes.")


async def every_folder(call: Call) -> list[Folder]:
    """Whatever the agent's limit."""
    owned = its.every("folder").prop("id")
    accounts = await call.send(NOTES.every("account").read("name", "default folder", folders=owned))
    rows = await call.send(NOTES.every("folder").read("name", "shared", notes=its.every("note").prop("id")))
    unclaimed = {row["id"]: row for row in rows}
    folders = []
    # A folder that no account claims still lists its notes, and counts as being in another account.
    accounts.append({"id": "", "name": "Unknown", "default folder": None, "folders": list(unclaimed)})
    for account in accounts:
        own = {id: unclaimed.pop(id) for id in account["folders"] if id in unclaimed}
        default = account["default folder"]
        trash = trash_among({id: row["name"] for id, row in own.items()}, default and default.key)
        folders += [
            Folder(id, row["name"], account["name"], row["shared"], account["id"], trash[id], row["notes"])
            for id, row in own.items()
        ]
    return folders


class Library:
    """The folders, as they were when `load` read them."""

    def __init__(self, call: Call, folders: list[Folder], every: list[Folder]) -> None:
        self._call = call
        self.folders = folders
        """Those within the agent's limit, which covers a subfolder or Recently Deleted only by naming it."""
        self.every = every

    @classmethod
    async def load(cls, call: Call) -> Library:
        folders = await every_folder(call)
        return cls(call, reachable(call, "note_folder", folders), folders)

    def folder(self, wanted: str) -> Folder:
        return choose(self._call, "folder", wanted, self.folders)

    def holds(self, id: str) -> bool:
        return any(id in each.note_ids for each in self.folders)

    def recoverable(self, note: Note) -> bool:
        """Whether deleting it is known to move it to Recently Deleted."""
        has_trash = any(each.trash == "yes" and each.account_id == note.folder.account_id for each in self.every)
        return has_trash and note.folder.trash == "no"

    async def default_folder(self) -> Folder:
        """It may be outside the agent's limit."""
        account = await self._call.send(NOTES.get("default account"))
        folder = account and await self._call.send(account.get("default folder"))
        if folder is None:
            raise CallError("unavailable", "Notes has no account.", "Ask the owner to open Notes and set one up.")
        return _known(folder, [*self.folders, *self.every])

    def filed(self, folder: str | None) -> dict[str, Folder]:
        """Each note's folder by the note's id: those in the named folder, or all that are not in the trash."""
        chosen = [self.folder(folder)] if folder else [each for each in self.folders if each.trash != "yes"]
        return {id: each for each in chosen for id in each.note_ids}

    async def rows(self, folder: str | None, *properties: str) -> list[dict[str, Any]]:
        """Those properties of the notes that `filed` gives, each with its `folder`."""
        filed = self.filed(folder)
        container = self.folder(folder).ref if folder else NOTES
        rows = await self._call.send(container.every("note").read(*properties), deadline=60)
        return [row | {"folder": filed[row["id"]]} for row in rows if row["id"] in filed]

    async def note(self, title: str | None, id: str | None) -> Note:
        """A title never means a note in the trash. Those are named by id."""
        wanted = exactly_one(title=title, id=id)
        if title is not None:
            rows = await self.rows(None, "name")
            wanted = pick(self._call, "note", title, rows, lambda row: row["name"] or "", lambda row: row["id"])["id"]
        if not self.holds(wanted):
            raise CallError("not_found", "No note has that id.", "It may have been deleted. List them again.")
        names = "id", "name", "plaintext", "creation date", "modification date", "password protected", "shared"
        row = await self._call.send(Note.with_id(wanted).read(*names, "container"))
        folder = _known(row["container"], self.folders)
        locked = row["password protected"] is not False
        text = "" if locked else row["plaintext"] or ""
        shared = row["shared"] is not False or folder.shared
        return Note(
            row["id"], row["name"] or "", text, row["creation date"], row["modification date"], locked, shared, folder
        )


def _known(folder: Ref | None, among: list[Folder]) -> Folder:
    for each in among:
        if folder and each.id == folder.key:
            return each
    raise CallError("conflict", "Notes named a folder that it does not list.", "It may be syncing. Try again.")
