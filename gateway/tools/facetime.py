"""FaceTime, which takes URLs and cannot be scripted."""

import re
from urllib.parse import quote

from gateway.agents import Tier
from gateway.errors import CallError
from gateway.rules import Subject
from gateway.tools.action import Tool
from gateway.tools.arguments import Name
from gateway.tools.call import Call
from gateway.tools.contacts.directory import Directory, directory
from gateway.tools.contacts.handles import bare
from gateway.tools.plan import Plan

tool = Tool("apple_facetime", "contact: a name, number or email.", app="FaceTime")

_NUMBER = re.compile(r"\+?[0-9]{3,15}")
_ADDRESS = re.compile(r"[a-z0-9_.+'-]+@[a-z0-9-]+(\.[a-z0-9-]+)+")
_EXTENSION = re.compile(r"[,;#x]", re.IGNORECASE)


@tool.action(Tier.PROTECTED, name="call", effects=["facetime"])
async def video(call: Call, contact: Name) -> Plan:
    """Start a video call.

    A name means that person's only number or, if they have none, their only address. macOS may ask for a click at
    the Mac before it dials, and does not tell whether the call connected.
    """
    return await _plan(call, contact, "facetime", "video")


@tool.action(Tier.PROTECTED, effects=["facetime"])
async def audio(call: Call, contact: Name) -> Plan:
    """Start an audio call.

    It takes the same contacts as `call`, and has the same limits.
    """
    return await _plan(call, contact, "facetime-audio", "audio")


async def _plan(call: Call, contact: str, scheme: str, kind: str) -> Plan:
    people = await directory(call)
    handle = _handle(contact, people)

    async def run() -> object:
        (await call.command("/usr/bin/open", f"{scheme}://{quote(handle, safe='+@')}")).check()
        note = "FaceTime was asked to call. macOS may wait for a click at the Mac before it dials."
        return {"requested": kind, "note": note} | ({"to": handle} if call.may_read else {})

    name = people.name_for(handle) or ("Contacts could not be read" if people.problem else "Not in Contacts")
    opened = "camera and microphone" if kind == "video" else "microphone"
    return Plan(
        f"Start a FaceTime {kind} call.",
        {"To": handle, "Name": name},
        run,
        undo=None,
        pin={"contact": handle},
        subjects=[Subject("recipient", handle)],
        warnings=[f"Whoever answers gets the Mac's {opened}."],
    )


def _handle(contact: str, people: Directory) -> str:
    handle = bare(contact)
    if not handle:
        raise CallError("invalid_arguments", "contact is blank.", "")
    if _NUMBER.fullmatch(handle) and _EXTENSION.search(contact):
        raise CallError("invalid_arguments", "FaceTime cannot dial an extension.", "Give the number alone.")
    if "@" not in handle and not _NUMBER.fullmatch(handle):
        handle = _only(people.handles_for(contact.strip()))
    if not (_NUMBER.fullmatch(handle) or _ADDRESS.fullmatch(handle)):
        hint = "Give one such as +1 202 555 0100 or name@example.com."
        raise CallError("invalid_arguments", "That is not a number or an address that FaceTime can call.", hint)
    return handle


def _only(handles: list[str]) -> str:
    hint = "Give the number or address."
    choices = list(dict.fromkeys([each for each in handles if "@" not in each] or handles))
    if not choices:
        raise CallError("not_found", "No contact of that name has a number or an address.", hint)
    if len(choices) > 1:
        private = f"They are: {', '.join(handles)}."
        raise CallError("ambiguous", "That contact can be called in several ways.", hint, private=private)
    return choices[0]
