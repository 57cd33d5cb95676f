"""TextEdit."""

from hashlib import sha256

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.action import Tool
from gateway.tools.arguments import Name, Text
from gateway.tools.call import Call
from gateway.tools.documents import Document, Editor
from gateway.tools.files import guarded, sharing, text_page
from gateway.tools.finder.trash import CREATED, remember_created
from gateway.tools.lists import Cursor
from gateway.tools.paths import TEXTS, ending
from gateway.tools.plan import Plan
from gateway.tools.waiting import unconfirmed, until

tool = Tool("apple_textedit", "TextEdit. `document` defaults to the front one.", app="TextEdit")
TEXTEDIT = Editor("TextEdit", "com.apple.TextEdit", TEXTS | {".rtf", ".rtfd", ".doc", ".docx", ".odt"})

_PREVIEW = 2000
_REVERT = "Choose File > Revert To in TextEdit, if the volume keeps versions."


@tool.action(Tier.WRITE)
async def create(call: Call, text: Text = "") -> Plan:
    """Start an unsaved document.

    Until it is saved, only the agent that made it can reach it, and only until the gateway restarts.
    """

    async def run() -> object:
        document = await TEXTEDIT.create(call)
        if text:
            await _write(call, document, text)
        return document.named(call)

    return Plan("Start a document in TextEdit.", {"Text": text}, run, undo="Close it without saving.")


@tool.action(Tier.READ)
async def open_(call: Call, path: Name) -> object:
    """Open a text, RTF or Word file."""
    return (await TEXTEDIT.open(call, path)).named(call)


@tool.action(Tier.READ)
async def list_open(call: Call) -> object:
    """List open documents.

    `withheld` counts those that are out of reach, and the unsaved ones that this agent did not create.
    """
    return await TEXTEDIT.list_open(call)


@tool.action(Tier.READ)
async def get_text(call: Call, document: Name | None = None, cursor: Cursor | None = None) -> object:
    """Read a document.

    The text comes 50,000 characters at a time.
    """
    target = await TEXTEDIT.target(call, document)
    text = await _text(call, target)
    return target.named(call) | await call.files(lambda: text_page(text, cursor))


@tool.action(Tier.PROTECTED)
async def set_text(call: Call, text: Text, document: Name | None = None) -> Plan:
    """Replace a document's text.

    Formatting and pictures are lost with the old text.
    """
    target = await TEXTEDIT.target(call, document)
    old = await _text(call, target)
    warnings = ["TextEdit saves changes by itself, so this changes the file too."] if target.path else []
    if target.modified:
        warnings.append("The document has unsaved changes, which will be lost.")
    if ending(target.name) not in TEXTS:
        warnings.append("Any formatting and pictures will be lost.")

    async def run() -> object:
        await _write(call, target, text)
        return {"characters": len(text)} | target.named(call)

    return Plan(
        "Replace the whole text of a document in TextEdit.",
        target.facts() | _excerpt(old) | {"New text": text},
        run,
        undo=_REVERT if target.path and not target.modified else None,
        pin={"document": target.id},
        state=_digest(old),
        subjects=target.subjects,
        warnings=warnings,
    )


@tool.action(Tier.PROTECTED)
async def save(call: Call, document: Name | None = None, path: Name | None = None) -> Plan:
    """Save; a new document needs `path`.

    A new document is saved as plain text, at a path where nothing exists yet.
    """
    target = await TEXTEDIT.target(call, document)
    if (target.path is None) == (path is None):
        message = "That document has a file already, so leave out path." if path else "A new document needs a path."
        raise CallError("invalid_arguments", message, "")
    text = await _text(call, target)
    if path:
        return await _first_save(call, target, text, path)

    async def saved() -> bool:
        return not await call.send(target.ref.get("modified"))

    async def run() -> object:
        await call.send(target.ref.do("save"))
        if not await until(2, saved):
            raise unconfirmed("TextEdit", "save the document")
        return {"saved": True} | target.named(call)

    summary, facts = "Save a TextEdit document over its file.", target.facts() | {"Text": text}
    return Plan(
        summary, facts, run, undo=_REVERT, pin={"document": target.id}, state=_digest(text), subjects=target.subjects
    )


@tool.action(Tier.PROTECTED)
async def close(call: Call, document: Name | None = None) -> Plan:
    """Close without saving.

    The owner is told if that loses changes, and the approval is void if the text changes meanwhile.
    """
    target = await TEXTEDIT.target(call, document)
    text = await _text(call, target)
    loses = target.modified or (not target.path and bool(text))

    async def run() -> object:
        await TEXTEDIT.close(call, target, discard=loses)
        return {"closed": True, "discarded_changes": loses} | target.named(call)

    return Plan(
        "Close a document in TextEdit.",
        target.facts() | _excerpt(text),
        run,
        undo=None if loses else "Open it again.",
        pin={"document": target.id},
        state=_digest(text),
        subjects=target.subjects,
        warnings=["The document has unsaved changes, which will be lost."] if loses else [],
    )


async def _first_save(call: Call, draft: Document, text: str, path: str) -> Plan:
    """The gateway writes the file, since TextEdit would overwrite, and would put RTF under any ending."""
    to = await guarded(call, lambda guard: guard.new(path))
    if ending(to.path.name) not in TEXTS:
        raise CallError("invalid_arguments", "A new document is saved as plain text.", "End the path in .txt or .md.")
    warnings = ["It is saved as plain text, without formatting or pictures."]
    warnings += await guarded(call, lambda guard: sharing(guard, to))

    def write() -> None:
        with to.create() as file:
            file.write(text.encode())

    async def run() -> object:
        await call.files(write)
        await remember_created(call, to)
        await TEXTEDIT.close(call, draft, discard=True)
        return {"saved": True} | (await TEXTEDIT.open(call, str(to.path))).named(call)

    facts = draft.facts() | {"New file": to.shown, "Text": text}
    return Plan(
        "Save a new TextEdit document.",
        facts,
        run,
        undo=CREATED,
        pin={"document": draft.id},
        warnings=warnings,
        subjects=[to.subject],
    )


async def _text(call: Call, document: Document) -> str:
    return await call.send(document.ref.get("text")) or ""


async def _write(call: Call, document: Document, text: str) -> None:
    await call.send(document.ref.set("text", text))
    if (await _text(call, document)).splitlines() != text.splitlines():
        raise unconfirmed("TextEdit", "take the text as given")


def _excerpt(text: str) -> dict[str, str]:
    return {"Text now" if len(text) <= _PREVIEW else "Text now begins": text[:_PREVIEW]}


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
