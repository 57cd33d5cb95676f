"""What the actions and their inverses share. Each change is read back."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from hashlib import sha256
from weakref import WeakValueDictionary

from gateway.tools import marks, waiting
from gateway.tools.call import Call
from gateway.tools.notes import markup
from gateway.tools.notes.library import Folder, Library, Note
from gateway.tools.plan import Plan
from gateway.workers.applescript import AppError

DELETES = "delete_note"
_PREVIEW = 2000

unconfirmed = partial(waiting.unconfirmed, "Notes")
_rewriting: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


def rewriting(note: Note) -> asyncio.Lock:
    """Two changes that both began from the same body would lose one of them."""
    return _rewriting.setdefault(note.id, asyncio.Lock())


async def mark_of(call: Call, id: str) -> str:
    """The body of a note with attachments is left out, since it holds the pictures themselves."""
    ref = Note.with_id(id)
    attachments = await call.send(ref.every("attachment").get("id"))
    row = await call.send(ref.read("container", "password protected", "shared", "plaintext" if attachments else "body"))
    folder = row.pop("container")
    if row["password protected"] is not False:
        # Its text comes and goes as the owner opens it.
        return marks.mark(id, folder and folder.key)
    return marks.mark(id, folder and folder.key, row, attachments)


async def plain_content(call: Call, note: Note) -> tuple[str, str] | None:
    """The body and the text, if writing the body back would lose nothing."""
    if not note.locked and await call.send(note.ref.count("attachment")) == 0:
        row = await call.send(note.ref.read("body", "plaintext"))
        if await asyncio.to_thread(markup.is_plain, row["body"], row["plaintext"] or ""):
            return row["body"], row["plaintext"]
    return None


async def make(call: Call, place: Folder, body: str, text: str) -> str:
    """The new note's id."""
    made = await call.send(place.ref.make("note", {"body": body}))
    try:
        stored = await call.send(made.read("id", "plaintext"))
    except AppError as error:
        raise unconfirmed("create the note") from error
    if not markup.same_text(stored["plaintext"], text):
        raise unconfirmed("store the text as given")
    return str(stored["id"])


async def remove(call: Call, note: Note) -> None:
    await call.send(note.ref.delete())
    if note.id in await call.send(note.folder.ref.every("note").get("id")):
        raise unconfirmed("delete the note")


def moving(call: Call, note: Note, place: Folder, undo: str, then: Callable[[str, str], object]) -> Plan:
    """`then` is given the note's marks from before and after."""
    warnings = risks(place, note.folder, place.shared)
    if note.shared:
        warnings.append("The note is shared. Moving it can take it away from the others.")

    async def run() -> object:
        before = await mark_of(call, note.id)
        if place.id != note.folder.id:
            await call.send(note.ref.move(place.ref))
        there = await call.send(place.ref.every("note").read("name"))
        known = set(place.note_ids)
        copies = [row["id"] for row in there if row["name"] == note.title and row["id"] not in known]
        arrived = [row["id"] for row in there if row["id"] == note.id] or copies
        if len(arrived) != 1:
            raise unconfirmed("move the note")
        then(before, await mark_of(call, arrived[0]))
        return named(call, note, arrived[0])

    plan = plan_for(
        note, "Move a note to another folder.", {"Move to": place.path} | content(note), run, undo, warnings
    )
    plan.pin, plan.subjects = {**plan.pin, "folder": place.id}, [*dict.fromkeys([*plan.subjects, place.subject])]
    plan.effects = () if place.trash == "no" else (DELETES,)
    return plan


def plan_for(
    note: Note,
    summary: str,
    facts: dict[str, str],
    run: Callable[[], Awaitable[object]],
    undo: str | None,
    warnings: list[str],
) -> Plan:
    return Plan(
        summary,
        note.facts() | facts,
        run,
        undo=undo,
        pin={"id": note.id, "title": None},
        state=[note.folder.id, note.shared, sha256(note.text.encode()).hexdigest()],
        warnings=warnings,
        protected=bool(warnings),
        subjects=[note.folder.subject],
    )


def risks(place: Folder, usual: Folder, shared: bool) -> list[str]:
    """Why writing to this place needs the owner's approval."""
    found = {
        "Other people share this place, and will see the change.": shared,
        "This is Recently Deleted, where notes are erased after 30 days.": place.trash == "yes",
        "This may be Recently Deleted, whose name in this language is not known.": place.trash == "maybe",
        "This is another account, which other people or devices may see.": place.account_id != usual.account_id,
    }
    return [risk for risk, applies in found.items() if applies]


def risks_of_deleting(library: Library, note: Note) -> list[str]:
    warnings = ["The note is shared. The others may lose it too."] if note.shared else []
    if note.folder.trash == "yes":
        warnings.append("The note is already in Recently Deleted, so this deletes it for good.")
    elif not library.recoverable(note):
        warnings.append("No Recently Deleted folder was found in this account, so this may delete the note for good.")
    return warnings


def content(note: Note) -> dict[str, str]:
    if note.locked:
        return {"Locked": "Yes, so its text is not shown."}
    return {"Text" if len(note.text) <= _PREVIEW else "Text begins": note.text[:_PREVIEW]}


def named(call: Call, note: Note, id: str) -> dict[str, object]:
    return {"id": id, "title": note.title} if call.may_read else {"id": id}
