"""Mail's index, accounts and mailboxes. Every action finds its mailboxes here."""

import re
import sqlite3
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from gateway.errors import CallError
from gateway.rules import Subject
from gateway.tools.call import Call
from gateway.tools.containers import require_matched
from gateway.tools.lists import fold, pick
from gateway.tools.mail import MAIL
from gateway.workers.applescript import NotRunning, Ref
from gateway.workers.databases import matching

# The index does not say what a mailbox is for. IMAP's inbox is always INBOX, but Exchange translates its names.
_NAMES = {
    "inbox": "inbox|posteingang|boîte de réception|bandeja de entrada|posta in arrivo|caixa de entrada|postvak in"
    "|inkorg|inkorgen|indbakke|innboks|saapuneet|skrzynka odbiorcza|gelen kutusu"
    "|входящие|受信トレイ|收件箱|收件匣|받은 편지함",
    "sent": "sent|sent messages|sent items|sent mail|gesendet|gesendete elemente|éléments envoyés|elementos enviados",
    "drafts": "drafts|entwürfe|brouillons|borradores|bozze|concepten",
    "junk": "junk|spam|junk email|junk e-mail|junk-e-mail|bulk mail|courrier indésirable|correo no deseado",
    "trash": "trash|bin|deleted messages|deleted items|papierkorb|gelöschte elemente|corbeille|éléments supprimés"
    "|papelera|elementos eliminados|cestino",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split("|")}
_LOCAL = "On My Mac"


@dataclass(frozen=True, slots=True)
class Account:
    id: str
    name: str
    addresses: list[str]


@dataclass(frozen=True, slots=True)
class Box:
    row: int
    account_id: str
    account: str
    """The account's name or, where Mail could not be asked, its id."""
    path: str
    local: bool
    role: str | None
    total: int
    unread: int

    @property
    def id(self) -> str:
        return f"box-{self.row}"

    @property
    def subject(self) -> Subject:
        return Subject("mailbox", f"{self.account}/{self.path}")

    @property
    def owner(self) -> Ref:
        return MAIL if self.local else MAIL.every("account").by_id(self.account_id)

    @property
    def messages(self) -> Ref:
        return self.owner.every("mailbox").named(self.path).every("message")


@dataclass(frozen=True, slots=True)
class Store:
    call: Call
    folder: Path
    accounts: list[Account]
    boxes: dict[int, Box]
    """Those within the agent's limit. No other exists for it."""
    homes: dict[int, Box]
    """All of them, since the file of a message that has a label lies in another mailbox."""
    closed: bool

    @property
    def index(self) -> Path:
        return _index(self.folder)

    def choose(self, mailbox: str, account: str | None = None) -> list[Box]:
        """By id, role, name or `account/name`, across accounts. `all` leaves out only junk and trash."""
        boxes, key = self.of_account(account), fold(mailbox.strip())
        if key == "all":
            return [box for box in boxes if box.role not in ("junk", "trash")]
        if chosen := _named(boxes, mailbox):
            return chosen
        raise CallError("not_found", f"No mailbox matches {mailbox[:80]!r}.", "List them with `mailboxes`.")

    def of_account(self, wanted: str | None) -> list[Box]:
        if wanted is None:
            return list(self.boxes.values())
        names = {box.account_id: box.account for box in self.boxes.values()}
        if not self.call.limited("mailbox"):
            names |= {each.id: each.name for each in self.accounts}
        ids = [each.id for each in self.accounts if each.id in names and fold(wanted) in map(fold, each.addresses)]
        ids = ids or [pick(self.call, "account", wanted, list(names), names.__getitem__, str)]
        return [box for box in self.boxes.values() if box.account_id in ids]

    def caveats(self, mailbox: str, account: str | None) -> dict[str, Any]:
        """Why an answer may lack some mail."""
        notes = ["Mail is closed, so newer mail has not been fetched. `check` opens it."] * self.closed
        if fold(mailbox.strip()) == "inbox" and not self.call.limited("mailbox"):
            boxes = [box for box in self.of_account(account) if not box.local]
            lacking = {box.account for box in boxes} - {box.account for box in boxes if box.role == "inbox"}
            notes += [f"No inbox was recognised in {name}. Name its mailbox." for name in sorted(lacking)]
        return {"notes": notes} if notes else {}


async def enabled_accounts(call: Call, *, launch: bool = True) -> list[Account]:
    event = MAIL.every("account").read("name", "enabled", "email addresses")
    rows = await (call.send(event) if launch else call.send(event.without_launching(), deadline=3))
    return [Account(row["id"], row["name"], row["email addresses"] or []) for row in rows if row["enabled"]]


async def open_store(call: Call, *, launch: bool = False) -> Store:
    """Reading needs only the index. Mail is asked for its accounts' names if it is open, or with `launch`."""
    versions = await call.files(lambda: matching(call.mac.home / "Library/Mail", "V[0-9]*"))
    folder = max(versions, key=lambda path: int(re.sub(r"\D", "", path.name)))
    sql = "SELECT ROWID AS id, url, total_count, unread_count FROM mailboxes ORDER BY ROWID"
    rows = await call.query(_index(folder), lambda db: db.execute(sql).fetchall())
    allowed = call.agent.grant.places.get("mailbox")
    # Only Mail knows its accounts' names, which a limit such as Work/INBOX needs.
    launch = launch or any("/" in name and not _named([_box(row, {}) for row in rows], name) for name in allowed or ())
    accounts, closed = await enabled_accounts(call) if launch else [], False
    if not launch:
        with suppress(CallError):
            try:
                accounts = await enabled_accounts(call, launch=False)
            except NotRunning:
                closed = True
    names = {account.id: account.name for account in accounts}
    homes = {row["id"]: _box(row, names) for row in rows}
    require_matched("mailbox", [name for name in allowed or () if not _named(homes.values(), name)])
    within = homes.keys() if allowed is None else {box.row for name in allowed for box in _named(homes.values(), name)}
    return Store(call, folder, accounts, {row: box for row, box in homes.items() if row in within}, homes, closed)


def _named(boxes: Collection[Box], name: str) -> list[Box]:
    key = fold(name.strip())
    whole = [box for box in boxes if key in (box.id, box.role, fold(box.path), fold(f"{box.account}/{box.path}"))]
    return whole or [box for box in boxes if key == fold(box.path.rpartition("/")[2])]


def _index(folder: Path) -> Path:
    return folder / "MailData" / "Envelope Index"


def _box(row: sqlite3.Row, names: dict[str, str]) -> Box:
    scheme, _, rest = row["url"].partition("://")
    account, _, path = unquote(rest).partition("/")
    local = scheme == "local"
    role = _ROLES.get(re.sub(r"^(\[[^/]*\]|inbox)/", "", fold(path)))
    if role == "inbox" and (local or "/" in path or (scheme == "imap" and fold(path) != "inbox")):
        role = None
    name = _LOCAL if local else names.get(account, account)
    return Box(row["id"], account, name, path, local, role, row["total_count"], row["unread_count"])
