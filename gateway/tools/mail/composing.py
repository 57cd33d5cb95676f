"""Putting a message into Mail, and checking that Mail holds what the owner approved."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from email.utils import parseaddr
from pathlib import Path
from tempfile import TemporaryDirectory

from gateway.errors import CallError, Code
from gateway.rules import Kind, Subject
from gateway.tools.call import Call
from gateway.tools.mail import MAIL
from gateway.tools.mail.attachments import File, describe
from gateway.workers.applescript import Event, Ref, Term, its

# Mail loads attachments in the background, and a message that is sent at once can leave without them.
SETTLE_SECONDS = 2.0
_STAGED_SECONDS = 600
_KINDS: dict[str, Kind] = {"to": "recipient", "cc": "cc", "bcc": "bcc"}


@dataclass(frozen=True, slots=True)
class Message:
    sender: str
    recipients: dict[str, list[str]]
    """By field: `to`, `cc` and `bcc`."""
    subject: str
    body: str
    files: Sequence[File] = ()

    @property
    def content(self) -> str:
        """Attachments go after the last paragraph, so there has to be one."""
        return self.body + "\n\n" * bool(self.files)

    def subjects(self) -> list[Subject]:
        people = [Subject(_KINDS[field], address) for field, each in self.recipients.items() for address in each]
        return people + [Subject("attachments", file.origin) for file in self.files]

    def facts(self) -> dict[str, str]:
        fields = {field.capitalize(): ", ".join(each) for field, each in self.recipients.items() if each}
        files = {f"Attachment {number}": describe(file) for number, file in enumerate(self.files, 1)}
        return {"From": self.sender, **fields, "Subject": self.subject, **files, "Body": self.body}


async def compose(call: Call, message: Message, *, visible: bool = False) -> Ref:
    """An unsent message that has been read back. If it differs, it is discarded."""
    properties = {"sender": message.sender, "subject": message.subject, "content": message.content, "visible": visible}
    async with _composing(call, MAIL.make("outgoing message", properties)) as draft:
        for field, addresses in message.recipients.items():
            end = draft.every(f"{field} recipient").place("end")
            for address in addresses:
                await call.send(end.make(f"{field} recipient", {"address": address}))
        await _attach(call, draft, message.files)
        await _check(call, draft, message)
    return draft


async def compose_reply(call: Call, message: Message, original: Ref, to_all: bool) -> Ref | None:
    """Only Mail's own reply carries the thread's headers, but some versions drop its text. Then this is None."""
    with suppress(CallError):
        async with _composing(call, original.do("reply", opening_window=False, reply_to_all=to_all)) as draft:
            for name, value in (("sender", message.sender), ("subject", message.subject), ("content", message.content)):
                await call.send(draft.set(name, value))
            await _check(call, draft, message)
            if message.files:
                await _attach(call, draft, message.files)
        return draft
    return None


@asynccontextmanager
async def _composing(call: Call, start: Event) -> AsyncIterator[Ref]:
    draft: Ref | None = None
    try:
        made: Ref = await call.send(start)
        draft = made
        yield made
    except CallError as error:
        if draft is not None:
            with suppress(CallError):
                await call.send(draft.do("close", saving=Term("no")).without_launching(), deadline=5)
        # However composing went wrong, the outcome is known: no mail has left.
        code: Code = "permission_needed" if error.code == "permission_needed" else "failed"
        hint = error.hint if code == error.code else "Try again."
        raise CallError(code, f"{error.message} No mail was sent.", hint, private=error.private) from error


async def _attach(call: Call, draft: Ref, files: Sequence[File]) -> None:
    """Mail is given private copies, which nothing can swap while it reads them."""
    if not files:
        return

    def stage() -> tuple[TemporaryDirectory[str], list[Path]]:
        folder = TemporaryDirectory(prefix="mac-gateway-")
        paths = [Path(folder.name, str(number), file.name) for number, file in enumerate(files)]
        for path, file in zip(paths, files, strict=True):
            path.parent.mkdir()
            path.write_bytes(file.data)
        return folder, paths

    folder, paths = await call.files(stage)
    asyncio.get_running_loop().call_later(_STAGED_SECONDS, folder.cleanup)
    content = draft.prop("content")
    for path in paths:
        await call.send(content.every("paragraph").at(-1).place("after").make("attachment", {"file name": path}))
    await asyncio.sleep(SETTLE_SECONDS)
    if await call.send(content.count("attachment")) != len(files):
        raise CallError("failed", "Mail did not keep the message's attachments as given.", "Try again.")


async def _check(call: Call, draft: Ref, message: Message) -> None:
    lists = {field: its.every(f"{field} recipient").prop("address") for field in message.recipients}
    held = await call.send(draft.read("sender", "subject", "content", key="id", **lists))
    sender = message.sender.lower()
    differences = {
        "sender": parseaddr(held["sender"] or "")[1].lower() != sender,
        "subject": (held["subject"] or "").split() != message.subject.split(),
        # Mail can add the owner's signature.
        "body": "".join(message.body.split()) not in "".join((held["content"] or "").split()),
    }
    for field, wanted in message.recipients.items():
        actual, approved = {str(each).lower() for each in held[field]}, {each.lower() for each in wanted}
        # Mail can be set to copy every message to its sender.
        differences[f"{field} list"] = not approved <= actual <= approved | {sender}
    if changed := [part for part, differs in differences.items() if differs]:
        raise CallError("failed", f"Mail did not keep the message's {' and '.join(changed)} as given.", "Try again.")
