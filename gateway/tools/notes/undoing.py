"""Taking changes to notes back."""

from gateway.tools import marks
from gateway.tools.call import Call
from gateway.tools.containers import still_there
from gateway.tools.notes import changes, markup, tool
from gateway.tools.notes.library import Library, Note
from gateway.tools.plan import Plan

REMADE = "It is a new note, with a new id and new dates, and is neither pinned nor shared."
OTHER_ACCOUNT = "In another account it gets a new id, and what that account cannot hold stays lost."
UNSHARED = "Sharing that has ended is not restored."


@tool.inverse(like="delete")
async def delete_created(call: Call, left: str) -> Plan:
    library = await Library.load(call)
    note = await _as_left(call, library, left)

    async def run() -> object:
        await changes.remove(call, note)
        return changes.named(call, note, note.id)

    undo = "Move it out of Recently Deleted within 30 days." if library.recoverable(note) else None
    summary, warnings = "Delete a note that this agent created.", changes.risks_of_deleting(library, note)
    return changes.plan_for(note, summary, changes.content(note), run, undo, warnings)


@tool.inverse(like="append")
async def remove_appended(call: Call, left: str, was: str, body: str) -> Plan:
    library = await Library.load(call)
    note, text = await _as_left(call, library, left), markup.text_of(body)

    async def run() -> object:
        async with changes.rewriting(note):
            if await changes.mark_of(call, note.id) != left:
                raise marks.changed_since("note")
            await call.send(note.ref.set("body", markup.extended(body, "")))
            if not markup.same_text(await call.send(note.ref.get("plaintext")), text):
                raise changes.unconfirmed("put the earlier text back")
            call.restored(was, await changes.mark_of(call, note.id))
        return changes.named(call, note, note.id)

    warnings = changes.risks(note.folder, await library.default_folder(), note.shared)
    summary = "Remove the text that this agent added to a note."
    return changes.plan_for(note, summary, {"Text now": note.text, "Text afterwards": text}, run, None, warnings)


@tool.inverse(like="move")
async def move_back(call: Call, left: str, was: str, folder: str, deleted: bool = False) -> Plan:
    """A note that the agent `deleted` is the one thing that it can reach in a trash outside its limit."""
    library = await Library.load(call)
    note = await _as_left(call, Library(call, library.every, library.every) if deleted else library, left)
    place = still_there(folder, library.folders)
    plan = changes.moving(call, note, place, "Move it again.", lambda _, now: call.restored(was, now))
    plan.summary = "Move a deleted note back." if deleted else "Move a note back."
    plan.warnings = [*plan.warnings, *[OTHER_ACCOUNT] * (place.account_id != note.folder.account_id), UNSHARED]
    if deleted:
        plan.subjects = [place.subject]
    return plan


@tool.inverse(like="create")
async def make_again(call: Call, was: str, folder: str, body: str) -> Plan:
    library = await Library.load(call)
    place, text = still_there(folder, library.folders), markup.text_of(body)
    if library.holds(marks.id_in(was)):
        raise marks.back_already("note")
    risks = changes.risks(place, await library.default_folder(), place.shared)

    async def run() -> object:
        id = await changes.make(call, place, markup.extended(body, ""), text)
        call.restored(was, await changes.mark_of(call, id))
        return {"id": id}

    return Plan(
        "Make a deleted note again.",
        {"In": place.path, "Text": text},
        run,
        undo="Delete the note.",
        warnings=[*risks, REMADE],
        protected=bool(risks),
        subjects=[place.subject],
    )


async def _as_left(call: Call, library: Library, left: str) -> Note:
    id = marks.id_in(left)
    if not library.holds(id) or await changes.mark_of(call, id) != left:
        raise marks.changed_since("note")
    return await library.note(None, id)
