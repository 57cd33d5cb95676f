"""The actions that change notes. Each reads its change back."""

import asyncio
from hashlib import sha256
from weakref import WeakValueDictionary

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.notes import markup, tool
from gateway.tools.notes.library import Folder, Library, Note
from gateway.tools.notes.markup import NoteText, Title
from gateway.tools.plan import Plan
from gateway.workers.applescript import AppError

_DELETES = "delete_note"
_SENSITIVE = "the place is shared, is Recently Deleted, or is outside the default account"
_SHARED = "Other people share this place, and will see the change."
_PREVIEW = 2000

_appending: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


@tool.action(Tier.WRITE, protected_if=_SENSITIVE)
async def create(call: Call, title: Title, body: NoteText = "", folder: Name | None = None) -> Plan:
    """Create a note from plain text.

    Without `folder`, it goes in the default account's default folder.
    """
    library = await Library.load(call)
    default = await library.default_folder()
    place = library.folder(folder) if folder else default
    warnings = _risks(place, default, place.shared)

    async def run() -> object:
        made = await call.send(place.ref.make("note", {"body": markup.new_body(title, body)}))
        try:
            stored = await call.send(made.read("id", "plaintext"))
        except AppError as error:
            raise _unconfirmed("create the note") from error
        if not markup.same_text(stored["plaintext"], title + body):
            raise _unconfirmed("store the text as given")
        return {"id": stored["id"], "title": title}

    facts = {"Title": title, "In": place.path, "Text": body}
    return Plan(
        "Create a note.",
        facts,
        run,
        undo="Delete the note.",
        pin={"folder": place.id},
        warnings=warnings,
        protected=bool(warnings),
    )


@tool.action(Tier.WRITE, protected_if=_SENSITIVE)
async def append(call: Call, text: NoteText, title: Name | None = None, id: Name | None = None) -> Plan:
    """Add plain text to the end of a note.

    Notes can only rewrite a whole body, which destroys checklists, tables, links and attachments. So a note
    that has any of them, or that may have, is refused.
    """
    if not text:
        raise CallError("invalid_arguments", "text is empty.", "")
    library = await Library.load(call)
    note = await library.note(title, id)
    note.require_unlocked()
    await _plain_content(call, note)
    warnings = _risks(note.folder, await library.default_folder(), note.shared)

    async def run() -> object:
        # Two appends that both began from the same body would lose one of them.
        async with _appending.setdefault(note.id, asyncio.Lock()):
            body, before = await _plain_content(call, note)
            await call.send(note.ref.set("body", markup.extended(body, text)))
            after = await call.send(note.ref.get("plaintext"))
        if after == before or not markup.same_text(after, before + text):
            raise _unconfirmed("store the text as given")
        return _named(call, note, note.id)

    return Plan(
        "Add text to the end of a note.",
        note.facts() | {"Text to add": text},
        run,
        undo="Remove the text in Notes.",
        pin=_pin(note),
        state=_state(note),
        warnings=warnings,
        protected=bool(warnings),
    )


@tool.action(
    Tier.WRITE, protected_if="the destination is Recently Deleted or another account, or either place is shared"
)
async def move(call: Call, folder: Name, title: Name | None = None, id: Name | None = None) -> Plan:
    """Move a note to a folder.

    In another account the note gets a new id. To restore a deleted note, move it by its id.
    """
    library = await Library.load(call)
    note, place = await library.note(title, id), library.folder(folder)
    warnings = _risks(place, note.folder, place.shared)
    if note.shared:
        warnings.append("The note is shared. Moving it can take it away from the others.")

    async def run() -> object:
        if place.id != note.folder.id:
            await call.send(note.ref.move(place.ref))
        there = await call.send(place.ref.every("note").read("name"))
        known = set(place.note_ids)
        copies = [row["id"] for row in there if row["name"] == note.title and row["id"] not in known]
        arrived = [row["id"] for row in there if row["id"] == note.id] or copies
        if len(arrived) != 1:
            raise _unconfirmed("move the note")
        return _named(call, note, arrived[0])

    return Plan(
        "Move a note to another folder.",
        note.facts() | {"Move to": place.path} | _content(note),
        run,
        undo="Move it back.",
        pin=_pin(note) | {"folder": place.id},
        state=_state(note),
        warnings=warnings,
        protected=bool(warnings),
        effects=() if place.trash == "no" else (_DELETES,),
    )


@tool.action(Tier.PROTECTED, effects=[_DELETES])
async def delete(call: Call, title: Name | None = None, id: Name | None = None) -> Plan:
    """Delete a note.

    It goes to Recently Deleted, where its account has one. A note that is already there can be named only by
    its id, and is deleted for good.
    """
    library = await Library.load(call)
    note = await library.note(title, id)
    has_trash = any(each.trash == "yes" and each.account_id == note.folder.account_id for each in library.folders)
    recoverable = has_trash and note.folder.trash == "no"
    warnings = ["The note is shared. The others may lose it too."] if note.shared else []
    if note.folder.trash == "yes":
        warnings.append("The note is already in Recently Deleted, so this deletes it for good.")
    elif not recoverable:
        warnings.append("No Recently Deleted folder was found in this account, so this may delete the note for good.")

    async def run() -> object:
        await call.send(note.ref.delete())
        if note.id in await call.send(note.folder.ref.every("note").get("id")):
            raise _unconfirmed("delete the note")
        return _named(call, note, note.id) | {"recoverable": recoverable}

    return Plan(
        "Delete a note.",
        note.facts() | _content(note),
        run,
        undo="Move it out of Recently Deleted within 30 days." if recoverable else None,
        pin=_pin(note),
        state=_state(note),
        warnings=warnings,
    )


def _risks(place: Folder, usual: Folder, shared: bool) -> list[str]:
    """Why writing to this place needs the owner's approval."""
    risks = {
        _SHARED: shared,
        "This is Recently Deleted, where notes are erased after 30 days.": place.trash == "yes",
        "This may be Recently Deleted, whose name in this language is not known.": place.trash == "maybe",
        "This is another account, which other people or devices may see.": place.account_id != usual.account_id,
    }
    return [risk for risk, applies in risks.items() if applies]


async def _plain_content(call: Call, note: Note) -> tuple[str, str]:
    """The body and the text, if writing the body back would lose nothing."""
    if await call.send(note.ref.count("attachment")) == 0:
        row = await call.send(note.ref.read("body", "plaintext"))
        if await asyncio.to_thread(markup.is_plain, row["body"], row["plaintext"] or ""):
            return row["body"], row["plaintext"]
    message = "The note may hold a checklist, table, link or attachment, which appending would destroy."
    raise CallError("unsupported", message, "Create a new note instead.")


def _content(note: Note) -> dict[str, str]:
    if note.locked:
        return {"Locked": "Yes, so its text is not shown."}
    return {"Text" if len(note.text) <= _PREVIEW else "Text begins": note.text[:_PREVIEW]}


def _pin(note: Note) -> dict[str, object]:
    return {"id": note.id, "title": None}


def _state(note: Note) -> object:
    return [note.folder.id, note.shared, sha256(note.text.encode()).hexdigest()]


def _named(call: Call, note: Note, id: str) -> dict[str, object]:
    return {"id": id, "title": note.title} if call.may_read else {"id": id}


def _unconfirmed(what: str) -> CallError:
    return CallError("failed", f"Notes reported success, but did not {what}.", "Check in Notes before you try again.")
