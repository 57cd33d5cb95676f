"""Drafting, sending, replying and forwarding."""

from collections.abc import Awaitable, Callable, Sequence

from gateway import clock
from gateway.agents import Tier
from gateway.errors import CallError
from gateway.tools.arguments import Text
from gateway.tools.call import Call
from gateway.tools.mail import MAIL, index, tool
from gateway.tools.mail.attachments import Paths, from_parts, from_paths
from gateway.tools.mail.boxes import Account, Store, enabled_accounts, open_store
from gateway.tools.mail.composing import Message, compose, compose_reply
from gateway.tools.mail.headers import Address, OptionalRecipients, Recipients, Subject, addresses
from gateway.tools.mail.index import Entry
from gateway.tools.mail.letters import Letter, letter_of
from gateway.tools.plan import Plan
from gateway.tools.timeline import RowId
from gateway.tools.waiting import confirmed
from gateway.workers.applescript import Ref

_SENDS = ["send_mail"]
_MAX_QUOTED = 200_000


@tool.action(Tier.PROTECTED, effects=_SENDS)
async def send(
    call: Call,
    to: Recipients,
    subject: Subject,
    body: Text,
    cc: OptionalRecipients = "",
    bcc: OptionalRecipients = "",
    from_: Address | None = None,
    attachments: Paths | None = None,
) -> Plan:
    """Send a plain-text email.

    `to`, `cc` and `bcc` take addresses separated by commas. `from` is one of the owner's addresses, and defaults
    to that of Mail's first enabled account. Success means that Mail took the message, not that it was delivered.
    `attachments` are up to 20 paths and 50 MB, and also need the `read` tier. A change to one voids the approval.
    """
    files = await from_paths(call, attachments)
    message = Message(_sender(await enabled_accounts(call), from_), _fields(to, cc, bcc), subject, body, files)

    async def run() -> object:
        return await _send(call, await compose(call, message), message) | message.recipients

    return _plan("Send an email.", message, run)


@tool.action(Tier.WRITE)
async def draft(
    call: Call,
    to: Recipients,
    subject: Subject,
    body: Text,
    cc: OptionalRecipients = "",
    from_: Address | None = None,
    attachments: Paths | None = None,
) -> Plan:
    """Open and save an unsent email."""
    if not call.within("mailbox", "drafts"):
        raise CallError("not_allowed", "Drafts is not among this agent's mailboxes.", "Ask the owner to add it.")
    files = await from_paths(call, attachments)
    message = Message(_sender(await enabled_accounts(call), from_), _fields(to, cc), subject, body, files)
    count = MAIL.prop("drafts mailbox").count("message")

    async def run() -> object:
        before = await call.send(count)

        async def saved() -> bool:
            return bool(await call.send(count) > before)

        await call.send((await compose(call, message, visible=True)).do("save"))
        await confirmed(saved, "The draft is open in Mail, but has not appeared in Drafts.")
        return {"drafted": True, "sent": False}

    return _plan("Draft an email, without sending it.", message, run, undo="Delete the draft in Mail.")


@tool.action(Tier.PROTECTED, effects=_SENDS)
async def reply(
    call: Call,
    id: RowId,
    body: Text,
    all: bool = False,
    from_: Address | None = None,
    attachments: Paths | None = None,
) -> Plan:
    """Reply to the sender, or all.

    The original is quoted as `read_body` gives it. Where Mail does not let a script write in a reply, as is
    reported of macOS 26, it goes as a new message with the same recipients and text, and `threaded` is false:
    it lacks the headers that tie it to the original.
    """
    files = await from_paths(call, attachments)
    store, entry, letter = await _original(call, id)
    own = {address.lower() for account in store.accounts for address in account.addresses}
    headers = letter.addresses
    mine = own.issuperset(map(str.lower, headers["from"]))
    to = _checked(headers["to"] if mine else headers["reply-to"] or headers["from"])
    others = [each for each in (*headers["to"], *headers["cc"]) if each.lower() not in own | set(map(str.lower, to))]
    recipients = {"to": to, "cc": _checked(others) if all and others else [], "bcc": []}
    quoted = "".join(f"\n> {line}".rstrip() for line in letter.body.split("\n"))
    text = f"{body}\n\nOn {clock.iso(entry.received)[:10]}, {entry.sender} wrote:{quoted}"
    message = Message(_answering(store, entry, letter, from_), recipients, _titled("Re:", letter), text, files)

    async def run() -> object:
        # Mail's own reply may keep a quote of its own, in which a code is not masked.
        native = None if letter.had_code else await compose_reply(call, message, entry.box.messages.by_id(id), all)
        result = await _send(call, native or await compose(call, message), message)
        return result | {"threaded": native is not None} | (recipients if call.may_read else {})

    diverted = not mine and set(map(str.lower, to)) != set(map(str.lower, headers["from"]))
    warnings = ["The original asks for replies to go to an address other than its sender's."] * diverted
    return _plan("Reply to an email.", message, run, warnings=warnings, quotes=entry)


@tool.action(Tier.PROTECTED, effects=_SENDS)
async def forward(
    call: Call,
    id: RowId,
    to: Recipients,
    body: Text = "",
    cc: OptionalRecipients = "",
    from_: Address | None = None,
    text_only: bool = False,
) -> Plan:
    """Forward a message.

    It goes as the plain text that `read_body` gives and the owner approves, so a masked code stays masked.
    Its attachments go too, unless `text_only` is set.
    """
    store, entry, letter = await _original(call, id)
    files = await from_parts(call, entry, [] if text_only else letter.parts)
    text = (
        f"{body}\n\nBegin forwarded message:\n\nFrom: {entry.sender}\nDate: {clock.iso(entry.received)}\n"
        f"Subject: {letter.subject}\nTo: {', '.join(letter.addresses['to'])}\n\n{letter.body}"
    ).lstrip("\n")
    message = Message(_answering(store, entry, letter, from_), _fields(to, cc), _titled("Fwd:", letter), text, files)

    async def run() -> object:
        return await _send(call, await compose(call, message), message) | message.recipients

    return _plan("Forward an email.", message, run, quotes=entry)


def _plan(
    summary: str,
    message: Message,
    run: Callable[[], Awaitable[object]],
    undo: str | None = None,
    warnings: Sequence[str] = (),
    quotes: Entry | None = None,
) -> Plan:
    digests = [file.digest for file in message.files]
    subjects = message.subjects() + ([quotes.box.subject] if quotes else [])
    return Plan(
        summary,
        message.facts(),
        run,
        undo=undo,
        pin={"from": message.sender},
        state=digests,
        warnings=warnings,
        subjects=subjects,
    )


async def _send(call: Call, draft: Ref, message: Message) -> dict[str, object]:
    if await call.send(draft.do("send"), deadline=60) is not True:
        raise CallError("failed", "Mail did not accept the message.", "Ask the owner to check the account in Mail.")
    details = {"from": message.sender, "attachments": [file.name for file in message.files]}
    return {"sent": True, **(details if call.may_read else {})}


async def _original(call: Call, id: int) -> tuple[Store, Entry, Letter]:
    store = await open_store(call, launch=True)
    entry = await index.find(store, id)
    letter = await letter_of(store, entry)
    if len(letter.body) > _MAX_QUOTED:
        raise CallError("not_allowed", "That message is too long to quote.", "Write a new one with `send`.")
    return store, entry, letter


def _fields(to: str, cc: str, bcc: str = "") -> dict[str, list[str]]:
    return {field: text.split(", ") if text else [] for field, text in {"to": to, "cc": cc, "bcc": bcc}.items()}


def _checked(found: list[str]) -> list[str]:
    try:
        return addresses(", ".join(found))
    except ValueError as error:
        message = "The message's addresses cannot be replied to."
        raise CallError("failed", message, "Write a new one with `send`.", private=f"{error}.") from None


def _titled(prefix: str, letter: Letter) -> str:
    subject = " ".join(letter.subject.split())[:890]
    return subject if subject.lower().startswith(prefix.lower()) else f"{prefix} {subject}".strip()


def _answering(store: Store, entry: Entry, letter: Letter, wanted: str | None) -> str:
    """By default, the address at which the message's account received it."""
    own = [each for account in store.accounts if account.id == entry.home.account_id for each in account.addresses]
    named = {each.lower() for field in ("from", "to", "cc") for each in letter.addresses[field]}
    return _sender(store.accounts, wanted or min(own, key=lambda each: each.lower() not in named, default=None))


def _sender(accounts: list[Account], wanted: str | None) -> str:
    own = [address for account in accounts for address in account.addresses]
    if not own:
        raise CallError("unavailable", "Mail has no enabled account.", "Ask the owner to add one in Mail.")
    for address in own:
        if wanted is None or address.lower() == wanted.lower():
            return address
    choices = f"They are: {', '.join(own)}."
    raise CallError("not_found", "`from` is not one of the owner's addresses.", "Leave it out.", private=choices)
