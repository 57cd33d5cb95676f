"""Composing a message, checking that Mail holds what the owner approved, and sending it."""

from contextlib import suppress
from dataclasses import dataclass
from email.utils import parseaddr

from gateway.agents import Tier
from gateway.errors import CallError, Code
from gateway.tools.arguments import Text
from gateway.tools.call import Call
from gateway.tools.mail import MAIL, tool
from gateway.tools.mail.headers import Address, OptionalRecipients, Recipients, Subject
from gateway.tools.plan import Plan
from gateway.workers.applescript import Ref, Term, its


@dataclass(frozen=True, slots=True)
class Message:
    sender: str
    recipients: dict[str, list[str]]
    """By field: `to`, `cc` and `bcc`."""
    subject: str
    body: str

    def facts(self) -> dict[str, str]:
        fields = {field.capitalize(): ", ".join(each) for field, each in self.recipients.items() if each}
        return {"From": self.sender, **fields, "Subject": self.subject, "Body": self.body}


@tool.action(Tier.PROTECTED)
async def send(
    call: Call,
    to: Recipients,
    subject: Subject,
    body: Text,
    cc: OptionalRecipients = "",
    bcc: OptionalRecipients = "",
    from_: Address | None = None,
) -> Plan:
    """Send a plain-text email.

    `to`, `cc` and `bcc` take addresses separated by commas. `from` is one of the owner's addresses, and defaults
    to that of Mail's first enabled account. Success means that Mail took the message, not that it was delivered.
    """
    own = await _own_addresses(call)
    fields = {"to": to, "cc": cc, "bcc": bcc}
    recipients = {field: text.split(", ") if text else [] for field, text in fields.items()}
    message = Message(_sender(own, from_), recipients, subject, body)

    async def run() -> object:
        if await call.send((await compose(call, message)).do("send"), deadline=60) is not True:
            raise CallError("failed", "Mail did not accept the message.", "Ask the owner to check the account in Mail.")
        return {"sent": True, **recipients, **({"from": message.sender} if call.may_read else {})}

    return Plan("Send an email.", message.facts(), run, undo=None, pin={"from": message.sender})


async def compose(call: Call, message: Message) -> Ref:
    """An unsent message that has been read back. If it differs, it is discarded."""
    properties = {"sender": message.sender, "subject": message.subject, "content": message.body, "visible": False}
    draft: Ref | None = None
    try:
        made: Ref = await call.send(MAIL.make("outgoing message", properties))
        draft = made
        for field, addresses in message.recipients.items():
            end = made.every(f"{field} recipient").place("end")
            for address in addresses:
                await call.send(end.make(f"{field} recipient", {"address": address}))
        await _check(call, made, message)
    except CallError as error:
        if draft is not None:
            with suppress(CallError):
                await call.send(draft.do("close", saving=Term("no")).without_launching(), deadline=5)
        # However composing went wrong, the outcome is known: no mail has left.
        code: Code = "permission_needed" if error.code == "permission_needed" else "failed"
        hint = error.hint if code == error.code else "Try again."
        raise CallError(code, f"{error.message} No mail was sent.", hint, private=error.private) from error
    return made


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


async def _own_addresses(call: Call) -> list[str]:
    accounts = await call.send(MAIL.every("account").read("enabled", "email addresses"))
    return [address for account in accounts if account["enabled"] for address in account["email addresses"] or ()]


def _sender(own: list[str], wanted: str | None) -> str:
    if not own:
        raise CallError("unavailable", "Mail has no enabled account.", "Ask the owner to add one in Mail.")
    for address in own:
        if wanted is None or address.lower() == wanted.lower():
            return address
    choices = f"They are: {', '.join(own)}."
    raise CallError("not_found", "`from` is not one of the owner's addresses.", "Leave it out.", private=choices)
