"""Pages, Numbers and Keynote."""

from pathlib import Path

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.action import Tool
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.documents import Editor
from gateway.tools.files import IF_SHARED, guarded, sharing, told
from gateway.tools.finder.trash import CREATED, remember_created
from gateway.tools.paths import ending, transfers
from gateway.tools.pictures import scratch
from gateway.tools.plan import Plan
from gateway.tools.waiting import unconfirmed, until
from gateway.workers.applescript import Term

tool = Tool("apple_iwork", "Pages, Numbers, Keynote. `document` defaults to the front one.")


def _declare(name: str, endings: str) -> Editor:
    """Declares the three actions that each app has."""
    editor = Editor(name, f"com.apple.iWork.{name}", endings.split(), ids=True)

    @tool.action(Tier.CONTROL, name=f"{name.lower()}_create", apps=[name])
    async def create(call: Call) -> object:
        """New blank document.

        Until it is saved, only the agent that made it can reach it, and only until the gateway restarts.
        """
        return (await editor.create(call)).named(call)

    @tool.action(Tier.READ, name=f"{name.lower()}_open", apps=[name])
    async def open_(call: Call, path: Name) -> object:
        """Open a file.

        A file from Microsoft Office, or a text file, becomes an unsaved document.
        """
        return (await editor.open(call, path)).named(call)

    @tool.action(Tier.WRITE, name=f"{name.lower()}_export_pdf", protected_if=IF_SHARED, apps=[name])
    async def export_pdf(call: Call, path: Name, document: Name | None = None) -> Plan:
        """Export to a new .pdf file.

        Public reports differ on whether version 15 of these apps exports for a script, so that is unconfirmed. If no
        PDF arrives, the answer is an error.
        """
        return await _export(call, editor, path, document)

    return editor


PAGES = _declare("Pages", ".pages .doc .docx .rtf .rtfd .txt")
NUMBERS = _declare("Numbers", ".numbers .xls .xlsx .csv .tsv")
KEYNOTE = _declare("Keynote", ".key .ppt .pptx")


@tool.action(Tier.CONTROL, apps=["Keynote"])
async def keynote_start_slideshow(call: Call, document: Name | None = None) -> Plan:
    """Start presenting."""
    return await _slideshow(call, document, playing=True)


@tool.action(Tier.CONTROL, apps=["Keynote"])
async def keynote_stop_slideshow(call: Call) -> Plan:
    """Stop presenting."""
    return await _slideshow(call, None, playing=False)


async def _slideshow(call: Call, document: str | None, *, playing: bool) -> Plan:
    deck = await KEYNOTE.target(call, document)

    async def done() -> bool:
        return bool(await call.send(KEYNOTE.app.get("playing")) == playing)

    async def run() -> object:
        # Keynote answers with an error if there is nothing to stop.
        if playing or not await done():
            await call.send(deck.ref.do("start" if playing else "stop"))
        if not await until(2, done):
            raise unconfirmed("Keynote", "start the slideshow" if playing else "stop the slideshow")
        return {"playing": playing} | deck.named(call)

    if playing:
        return Plan(
            "Start a slideshow.",
            deck.facts(),
            run,
            undo="Press Esc.",
            pin={"document": deck.id},
            subjects=deck.subjects,
        )
    return Plan("Stop the slideshow.", deck.facts(), run, undo="Play it again.", subjects=deck.subjects)


async def _export(call: Call, editor: Editor, path: str, document: str | None) -> Plan:
    to = await guarded(call, lambda guard: guard.new(path))
    if ending(to.path.name) != ".pdf":
        raise CallError("invalid_arguments", "path must end in .pdf.", "Give one such as ~/Documents/Report.pdf.")
    warnings = await guarded(call, lambda guard: sharing(guard, to))
    source = await editor.target(call, document)

    async def run() -> object:
        async with scratch(call) as folder:
            made = folder / to.path.name
            await call.send(source.ref.do("export", to=made, as_=Term("PDF", of="export format")), deadline=120)
            if not await call.files(lambda: _is_pdf(made)):
                raise unconfirmed(editor.name, "write a PDF")
            await call.files(lambda: transfers.deliver(made, to), deadline=120)
            await remember_created(call, to)
        return {"exported": True} | told(call, path=to.shown, document=source.id)

    return Plan(
        f"Export a {editor.name} document as a PDF.",
        source.facts() | {"New file": to.shown},
        run,
        undo=CREATED,
        subjects=[*source.subjects, to.subject],
        pin={"document": source.id},
        warnings=warnings,
        protected=bool(warnings),
    )


def _is_pdf(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(5) == b"%PDF-"
