"""Sample mail: a plain account, one that files by label as Gmail does, and a local mailbox."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import date, datetime
from email.message import EmailMessage
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from gateway.simulator import mail_store as store
from gateway.simulator.events.objects import Node, install, node
from gateway.simulator.mail_store import letter
from gateway.simulator.samples.files import pdf
from gateway.simulator.world import World

BOXES = (
    *(f"imap://sample-personal/{name}" for name in ("INBOX", "Sent Messages", "Drafts", "Deleted Messages")),
    "imap://sample-work/INBOX",
    *(f"imap://sample-work/[Gmail]/{name}" for name in ("All Mail", "Sent Mail", "Drafts", "Trash")),
    "local://local/Receipts",
)
INBOX, SENT, _, TRASH, WORK_INBOX, ALL_MAIL, WORK_SENT, _, _, RECEIPTS = range(1, len(BOXES) + 1)

_OWNER, _AT_WORK = "owner@example.com", "owner@work.example.com"
_COLLEAGUE, _FRIEND = "Sample Colleague <colleague@example.com>", "Sample Friend <friend@example.com>"
_NEWSLETTER = """<html><head><style>.preview {display: none}</style></head><body>
<div class="preview">Sample hidden text, which only a program would read.</div>
<h1>Café news</h1><p>Crème brûlée is back. <a href="https://example.com/menu">See the menu</a></p></body></html>"""


def _account(name: str, *addresses: str, enabled: bool = True) -> Node:
    properties = {"id": f"sample-{name.lower()}", "name": name, "full name": "Sample Owner", "enabled": enabled}
    return node("account", properties | {"email addresses": addresses, "move deleted messages to trash": True})


def fill(world: World) -> None:
    behaviour = {"can send": True, "always bcc": [], "keeps reply text": False, "drops attachments": False}
    install(
        world,
        "Mail",
        behaviour | {"checks": 0, "on the server": {}},
        _account("Old", "owner@old.example.com", enabled=False),
        _account("Personal", _OWNER, "alias@example.com"),
        _account("Work", _AT_WORK),
    )
    files = {world.home / path: data for path, data in _files(datetime.now().astimezone().date()).items()}
    if not _intact(world.home / store.FOLDER.parent, files):
        shutil.rmtree(world.home / store.FOLDER.parent, ignore_errors=True)
        for path, data in files.items():
            store.write(path, data)


def _intact(folder: Path, files: dict[Path, bytes]) -> bool:
    """Looking is much quicker than making the folders again."""
    found = {Path(parent, name) for parent, _, names in os.walk(folder) for name in names}
    return found == files.keys() and all(path.read_bytes() == data for path, data in files.items())


@cache
def _files(today: date) -> dict[Path, bytes]:
    midnight, files = time.mktime(today.timetuple()), {}
    so_far = time.time() - midnight
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(store.SCHEMA)
        db.executemany("INSERT INTO mailboxes (url) VALUES (?)", [[quote(url, ":/")] for url in BOXES])

        def add(box: int, days: float, message: EmailMessage, labels: tuple[int, ...] = (), **more: Any) -> None:
            """A fraction above zero is so much of today, and one below it is days before."""
            id = store.add(db, box, message, midnight + days * (so_far if days > 0 else 86400), labels, **more)
            path = store.file_of(db, id)
            for number, part in enumerate(message.iter_attachments(), 2):
                path = path.with_name(f"{id}.partial.emlx")
                moved = path.parents[1] / f"Attachments/{id}/{number}/{part.get_filename()}"
                files[moved], part["X-Apple-Content-Length"] = part.get_content(), str(len(part.get_payload()))
                part.set_payload("")
            files[path] = store.emlx(message.as_bytes())

        receipt = letter("Sample Shop <shop@example.com>", _OWNER, "Sample receipt", "Order 48151623 came to $12.50.")
        add(RECEIPTS, -29.5, receipt, ROWID=12001, read=1)
        add(TRASH, -8.5, letter(_FRIEND, _OWNER, "Sample old news", "This one is in the trash."))
        add(INBOX, -7.5, letter(_FRIEND, _OWNER, "Sample erased", "Mail has yet to clear this away."), deleted=1)
        news = letter("Sample Café <news@example.com>", "alias@example.com", "Café news", "")
        news.set_content(_NEWSLETTER, subtype="html", charset="iso-8859-1")
        add(INBOX, -3.5, news, read=1)
        thread: dict[str, Any] = {"conversation_id": 1}
        ask = letter(_COLLEAGUE, _AT_WORK, "Sample budget", "Could you look at the budget this week?")
        add(ALL_MAIL, -2.6, ask, (WORK_INBOX,), read=1, **thread)
        add(WORK_SENT, -2.4, letter(_AT_WORK, _COLLEAGUE, "Re: Sample budget", "Yes, send it over."), read=1, **thread)
        add(ALL_MAIL, -1.5, letter(_COLLEAGUE, _AT_WORK, "Sample archived minutes", "Filed away unread."))
        add(INBOX, -0.5, letter(_FRIEND, _OWNER, "Sample picnic", "Shall we have a picnic on Saturday?"), flagged=1)
        report = letter(_COLLEAGUE, _AT_WORK, "Re: Sample budget", "Here is the report.", cc="team@example.com")
        report.add_attachment(pdf(), "application", "pdf", filename="Sample report.pdf")
        add(ALL_MAIL, 0.4, report, (WORK_INBOX,), **thread)
        code = "Your verification code is 482913. It is good for 10 minutes."
        add(INBOX, 0.8, letter("Sample Bank <bank@example.com>", _OWNER, "482913 is your Sample Bank code", code))
        db.commit()
        return files | {store.INDEX: db.serialize()}
