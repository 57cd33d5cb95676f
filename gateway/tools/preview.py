"""Preview."""

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.action import Tool
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.documents import Editor
from gateway.tools.paths import IMAGES
from gateway.tools.plan import Plan

tool = Tool("apple_preview", "Preview. `document` defaults to the front one.", app="Preview")
PREVIEW = Editor("Preview", "com.apple.Preview", IMAGES | {".pdf"})


@tool.action(Tier.READ)
async def open_(call: Call, path: Name) -> object:
    """Open a PDF or image."""
    return (await PREVIEW.open(call, path)).named(call)


@tool.action(Tier.READ)
async def list_open(call: Call) -> object:
    """List open documents.

    `withheld` counts those that are out of reach.
    """
    return await PREVIEW.list_open(call)


@tool.action(Tier.CONTROL)
async def close(call: Call, document: Name | None = None) -> Plan:
    """Close a document.

    One with unsaved changes is refused.
    """
    target = await PREVIEW.target(call, document)
    if target.modified:
        raise CallError("conflict", "That document has unsaved changes.", "Ask the owner to save or close it.")

    async def run() -> object:
        await PREVIEW.close(call, target)
        return {"closed": True} | target.named(call)

    return Plan(
        "Close a document in Preview.",
        target.facts(),
        run,
        undo="Open it again.",
        pin={"document": target.id},
        subjects=target.subjects,
    )


@tool.action(Tier.CONTROL)
async def close_all(call: Call) -> Plan:
    """Close all saved documents.

    Those with unsaved changes and those out of reach stay open, and `left_open` counts them.
    """
    documents = await PREVIEW.known(call)
    closing = [each for each in documents if each.reachable and not each.modified]

    async def run() -> object:
        await PREVIEW.close(call, *closing)
        return {"closed": len(closing), "left_open": len(documents) - len(closing)}

    facts = {"Documents": "\n".join(sorted(each.id for each in closing)) or "None"}
    subjects = [subject for each in closing for subject in each.subjects]
    return Plan("Close Preview's saved documents.", facts, run, undo="Open them again.", subjects=subjects)
