"""The actions that change notes."""

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.containers import instead_of_default
from gateway.tools.marks import quoted
from gateway.tools.notes import changes, markup, tool, undoing
from gateway.tools.notes.library import Library, Note, every_folder
from gateway.tools.notes.markup import NoteText, Title
from gateway.tools.plan import Plan

_SENSITIVE = "the place is shared, is Recently Deleted, or is outside the default account"


@tool.action(Tier.WRITE, protected_if=_SENSITIVE)
async def create(call: Call, title: Title, body: NoteText = "", folder: Name | None = None) -> Plan:
    """Create a note from plain text.

    Without `folder`, it goes in the default account's default folder.
    """
    library = await Library.load(call)
    default = await library.default_folder()
    if folder:
        place = library.folder(folder)
    else:
        place = default if default in library.folders else instead_of_default(library.folders, "folder")
    warnings = changes.risks(place, default, place.shared)

    async def run() -> object:
        id = await changes.make(call, place, markup.new_body(title, body), title + body)
        what = f"Delete the note {quoted(title)}."
        call.remember(what, undoing.delete_created, left=await changes.mark_of(call, id))
        return {"id": id, "title": title}

    facts = {"Title": title, "In": place.path, "Text": body}
    return Plan(
        "Create a note.",
        facts,
        run,
        undo="Undo deletes the note, unless it has been changed.",
        pin={"folder": place.id},
        warnings=warnings,
        protected=bool(warnings),
        subjects=[place.subject],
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
    await _appendable(call, note)
    warnings = changes.risks(note.folder, await library.default_folder(), note.shared)

    async def run() -> object:
        async with changes.rewriting(note):
            was, (body, before) = await changes.mark_of(call, note.id), await _appendable(call, note)
            await call.send(note.ref.set("body", markup.extended(body, text)))
            after = await call.send(note.ref.get("plaintext"))
            if after == before or not markup.same_text(after, before + text):
                raise changes.unconfirmed("store the text as given")
            what = f"Remove the text that was added to the note {quoted(note.title)}."
            call.remember(what, undoing.remove_appended, left=await changes.mark_of(call, note.id), was=was, body=body)
        return changes.named(call, note, note.id)

    undo = "Undo removes the text, unless the note has been changed."
    return changes.plan_for(note, "Add text to the end of a note.", {"Text to add": text}, run, undo, warnings)


@tool.action(
    Tier.WRITE, protected_if="the destination is Recently Deleted or another account, or either place is shared"
)
async def move(call: Call, folder: Name, title: Name | None = None, id: Name | None = None) -> Plan:
    """Move a note to a folder.

    In another account the note gets a new id. To restore a deleted note, move it by its id.
    """
    library = await Library.load(call)
    note, place = await library.note(title, id), library.folder(folder)
    losses = f" {undoing.OTHER_ACCOUNT}" * (place.account_id != note.folder.account_id) + _unshared(note)

    def remember(was: str, left: str) -> None:
        what = f"Move the note {quoted(note.title)} back to {note.folder.path}.{losses}"
        call.remember(what, undoing.move_back, left=left, was=was, folder=note.folder.id)

    return changes.moving(call, note, place, f"Undo moves it back, unless it has been changed.{losses}", remember)


@tool.action(Tier.PROTECTED, effects=[changes.DELETES])
async def delete(call: Call, title: Name | None = None, id: Name | None = None) -> Plan:
    """Delete a note.

    It goes to Recently Deleted, where its account has one. A note that is already there can be named only by
    its id, and is deleted for good. Undo can then make it again only if it is plain text.
    """
    library = await Library.load(call)
    note = await library.note(title, id)
    recoverable, plain = library.recoverable(note), await changes.plain_content(call, note)

    async def run() -> object:
        origin = {"was": await changes.mark_of(call, note.id), "folder": note.folder.id}
        await changes.remove(call, note)
        which = f"the deleted note {quoted(note.title)}"
        if any(note.id in each.note_ids for each in await every_folder(call)):
            what, left = (
                f"Move {which} back to {note.folder.path}.{_unshared(note)}",
                await changes.mark_of(call, note.id),
            )
            call.remember(what, undoing.move_back, left=left, deleted=True, **origin)
        elif plain:
            call.remember(f"Make {which} again. {undoing.REMADE}", undoing.make_again, body=plain[0], **origin)
        return changes.named(call, note, note.id) | {"recoverable": recoverable}

    undo = f"Undo keeps its text for seven days, to make it again. {undoing.REMADE}" if plain else None
    if recoverable:
        undo = f"Undo moves it back out of Recently Deleted.{_unshared(note)}"
    warnings = changes.risks_of_deleting(library, note)
    return changes.plan_for(note, "Delete a note.", changes.content(note), run, undo, warnings)


async def _appendable(call: Call, note: Note) -> tuple[str, str]:
    if content := await changes.plain_content(call, note):
        return content
    message = "The note may hold a checklist, table, link or attachment, which appending would destroy."
    raise CallError("unsupported", message, "Create a new note instead.")


def _unshared(note: Note) -> str:
    return f" {undoing.UNSHARED}" * note.shared
