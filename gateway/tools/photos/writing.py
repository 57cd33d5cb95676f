"""The actions that add to the library, or export from it."""

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.rules import Subject
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.files import IF_SHARED, guarded, recheck, sharing, told
from gateway.tools.finder.trash import CREATED, remember_created
from gateway.tools.lists import fold
from gateway.tools.paths import IMAGES, MOVIES, transfers
from gateway.tools.photos import library, tool
from gateway.tools.photos.library import PHOTOS, Album
from gateway.tools.pictures import scratch
from gateway.tools.plan import Plan
from gateway.tools.waiting import unconfirmed
from gateway.workers.applescript import Kind

_MEDIA = IMAGES | MOVIES | {".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2"}
_IMPORTS = "import_photo"


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def export(call: Call, filename: Name, destination: Name = "~/Desktop") -> Plan:
    """Export to a folder (default: Desktop).

    The item is exported as edited, so Photos chooses the ending: a HEIC photo becomes a JPEG. That a Live Photo
    then comes as one file is unconfirmed; if Photos writes several, the answer is `failed`.
    """
    folder = await guarded(call, lambda guard: guard.folder(destination))
    warnings = await guarded(call, lambda guard: sharing(guard, folder))
    row = await library.item(call, filename)

    async def run() -> object:
        async with scratch(call) as staging:
            made = await library.exported(call, row["id"], staging)
            await recheck(call, folder)
            to = await guarded(call, lambda guard: guard.new(folder.path, made.name))
            await call.files(lambda: transfers.deliver(made, to), deadline=library.SECONDS)
            await remember_created(call, to)
        return {"id": row["id"]} | told(call, path=to.shown)

    return Plan(
        "Export an item from Photos.",
        {"Item": row["filename"] or row["id"], "Taken": library.brief(row)["date"] or "Unknown", "To": folder.shown},
        run,
        undo=CREATED,
        subjects=[Subject("folder", folder.shown)],
        pin={"filename": row["id"]},
        warnings=warnings,
        protected=bool(warnings),
    )


@tool.action(Tier.WRITE)
async def create_album(call: Call, name: Name) -> Plan:
    """Make an album.

    A name that another album has is refused.
    """
    if not (name := name.strip()):
        raise CallError("invalid_arguments", "name is empty.", "")
    if any(fold(each.name) == fold(name) for each in await library.albums(call)):
        raise CallError("conflict", "An album with that name exists already.", "Use it, or choose another name.")

    async def run() -> object:
        made = await call.send(PHOTOS.do("make", new=Kind("album"), named=name))
        if not await call.send(made.exists()):
            raise unconfirmed("Photos", "make the album")
        return await call.send(made.read("id", "name"))

    return Plan("Make an album in Photos.", {"Name": name}, run, undo="Delete the album in Photos.")


@tool.action(Tier.WRITE, effects=[_IMPORTS])
async def import_(call: Call, path: Name) -> Plan:
    """Import a picture or video.

    Photos is told not to look for duplicates, because it would wait for someone to answer its question.
    """
    return await _importing(call, path, None)


@tool.action(Tier.WRITE, effects=[_IMPORTS])
async def add_to_album(call: Call, path: Name, album: Name) -> Plan:
    """Import a file into an album."""
    return await _importing(call, path, await library.album(call, album))


async def _importing(call: Call, path: str, album: Album | None) -> Plan:
    item = await guarded(call, lambda guard: guard.document(path, _MEDIA))

    async def run() -> object:
        await recheck(call, item)
        into = {"into": album.ref} if album else {}
        event = PHOTOS.do("import", [item.path], skip_check_duplicates=True, **into)
        made = await call.send(event, deadline=library.SECONDS)
        holder = album.ref if album else PHOTOS
        if not made or not await call.send(holder.every("media item").by_id(made[0].key).exists()):
            raise unconfirmed("Photos", "import the file")
        return {"id": made[0].key}

    return Plan(
        "Import a file into Photos.",
        {"File": item.shown} | ({"Album": album.name} if album else {}),
        run,
        undo="Delete the item in Photos.",
        subjects=[item.subject],
        pin={"album": album.id} if album else {},
        state=await call.files(item.state),
    )
