"""Files on their way into a message, and out of one."""

import hashlib
import re
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Annotated

from pydantic import BeforeValidator, Field

from gateway import clock
from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.files import IF_SHARED, guard_for, guarded, sharing
from gateway.tools.finder.trash import CREATED, remember_created
from gateway.tools.lists import pick
from gateway.tools.mail import index, tool
from gateway.tools.mail.boxes import open_store
from gateway.tools.mail.index import Entry
from gateway.tools.mail.letters import MAX_BYTES, Part, letter_of
from gateway.tools.paths import Destination
from gateway.tools.paths.items import taken
from gateway.tools.paths.names import PACKAGES, ending
from gateway.tools.plan import Plan
from gateway.tools.timeline import RowId
from gateway.workers.commands import Flag

MAX_FILES = 20
Paths = Annotated[
    list[Name], Field(max_length=MAX_FILES), BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


@dataclass(frozen=True, slots=True)
class File:
    """Read whole when the plan is made, so that the very bytes that the approval covers are sent."""

    name: str
    shown: str
    data: bytes
    digest: str
    origin: str
    """Its folder or, as in `mailbox:Receipts`, the mailbox of the message that carried it."""


async def from_paths(call: Call, paths: list[str] | None) -> list[File]:
    def read() -> list[File]:
        guard = guard_for(call)
        items = [guard.file(path) for path in paths or ()]
        _check_size(sum(item.stat.st_size for item in items))
        files = []
        for item in items:
            with item.open() as file:
                files.append(_file(item.path.name, item.shown, file.read(MAX_BYTES + 1), item.subject.value))
        _check_size(sum(len(file.data) for file in files))
        return files

    if not paths:
        return []
    _require_read(call, "Attaching a file")
    return await call.files(read)


async def from_parts(call: Call, entry: Entry, parts: list[Part]) -> list[File]:
    _check_size(sum(part.size or 0 for part in parts))
    if len(parts) > MAX_FILES:
        raise CallError("not_allowed", f"That would attach over {MAX_FILES} files.", "Leave the attachments out.")
    origin = f"mailbox:{entry.box.path}"
    return await call.files(
        lambda: [_file(_safe_name(part), _safe_name(part), part.release(call), origin) for part in parts]
    )


@tool.action(Tier.WRITE, protected_if=IF_SHARED)
async def save_attachment(call: Call, id: RowId, attachment: Name, folder: Name = "~/Downloads") -> Plan:
    """Save an attachment as a file.

    `attachment` is an id or name from `read_body`. It also needs the `read` tier. Nothing is overwritten: a name
    that is taken gets a number. The file is marked as downloaded, so that macOS checks it before running it.
    A text file or attached message that holds a one-time code is refused; PDFs and pictures are not looked into.
    """
    _require_read(call, "Saving an attachment")
    store = await open_store(call)
    entry = await index.find(store, id)
    letter = await letter_of(store, entry)
    part = pick(call, "attachment", attachment, letter.parts, lambda each: each.name, lambda each: each.id)
    (file,) = await from_parts(call, entry, [part])
    planned = await call.files(lambda: _free_place(call, folder, file.name))
    warnings = await guarded(call, lambda guard: sharing(guard, planned))

    def write() -> None:
        with planned.create() as target:
            target.write(file.data)

    async def run() -> object:
        await call.files(write)
        try:
            mark = f"0081;{int(clock.now()):x};mac-gateway;"
            (await call.command("/usr/bin/xattr", Flag("-w"), "com.apple.quarantine", mark, planned.path)).check()
        except CallError as error:
            await call.files(planned.path.unlink)
            message = f"The file could not be marked as downloaded, so it was not kept. {error.message}"
            raise CallError("failed", message, "Choose a folder on the Mac's own disk.") from None
        await remember_created(call, planned)
        return {"path": planned.shown, "bytes": await call.files(lambda: planned.path.stat().st_size)}

    facts = {"Message": letter.subject, "Save as": describe(replace(file, shown=planned.shown))}
    return Plan(
        "Save an email's attachment.",
        facts,
        run,
        undo=CREATED,
        pin={"attachment": part.id},
        state=file.digest,
        warnings=warnings,
        protected=bool(warnings),
        subjects=[entry.box.subject, planned.subject],
    )


def describe(file: File) -> str:
    return f"{file.shown} ({len(file.data):,} bytes)"


def _file(name: str, shown: str, data: bytes, origin: str) -> File:
    return File(name, shown, data, hashlib.sha256(data).hexdigest(), origin)


def _require_read(call: Call, what: str) -> None:
    if not call.may_read:
        raise CallError("not_allowed", f"{what} also needs the read tier.", "Ask the owner for it.")


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise CallError("invalid_arguments", f"The attachments come to over {MAX_BYTES >> 20} MB.", "Send fewer.")


def _safe_name(part: Part) -> str:
    last = re.split(r"[/\\]", part.name)[-1]
    name = PurePath("".join(each if each.isprintable() and each != ":" else "_" for each in last).strip(". "))
    if not name.name:
        return "Attachment.eml" if part.mime.get_content_maintype() == "message" else "Attachment"
    short = name.stem.encode()[:180].decode(errors="ignore") + name.suffix[:12]
    return f"{short}_" if ending(short) in PACKAGES else short


def _free_place(call: Call, folder: str, name: str) -> Destination:
    guard, wanted = guard_for(call), PurePath(name)
    parent = guard.folder(folder).path
    for number in range(1, 1000):
        try:
            return guard.new(parent, name if number == 1 else f"{wanted.stem} {number}{wanted.suffix}")
        except CallError as error:
            if error.code != "conflict":
                raise
    raise taken()
