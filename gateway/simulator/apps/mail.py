"""Mail. Mailboxes and their messages live in the store. What was sent is also kept as `sent message` objects."""

import sqlite3
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, ClassVar
from urllib.parse import unquote

from gateway.simulator import mail_store as store
from gateway.simulator.events.model import Model
from gateway.simulator.events.objects import Node, node, unmodelled
from gateway.workers.applescript.events import Event, Ref

_RECIPIENTS = ("to recipient", "cc recipient", "bcc recipient")
_UNIFIED = {"trash mailbox": ("Trash", "Deleted Messages"), "drafts mailbox": ("Drafts",), "sent": ("Sent",)}


class Simulated(Model):
    ELEMENTS: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "application": ("account", "outgoing message"),
        "outgoing message": ("recipient", *_RECIPIENTS),
    }
    SUBCLASSES: ClassVar[Mapping[str, tuple[str, ...]]] = {"recipient": _RECIPIENTS}

    @cached_property
    def _writes(self) -> list[Callable[[sqlite3.Connection], object]]:
        """Put off until `changed`, so that an ignored event leaves the store alone."""
        return []

    def changed(self) -> None:
        if self._writes:
            with store.opened(self.world.home) as db:
                while self._writes:
                    self._writes.pop(0)(db)
                store.recount(db)

    def elements(self, parent: Node, kind: str) -> list[Node]:
        if kind == "mailbox":
            account = parent["id"] if parent.kind == "account" else "local"
            boxes = [(row, path) for row, owner, path in self._boxes() if owner == account]
            return [node(kind, {"name": path, "rows": [row]}) for row, path in boxes]
        if (parent.kind, kind) == ("mailbox", "message"):
            with store.opened(self.world.home) as db:
                selects = [f"SELECT ROWID, read {store.MEMBERS.format(box=row)}" for row in parent["rows"]]
                rows = [row for select in selects for row in db.execute(select)]
            return [node(kind, {"id": id, "read status": bool(read)}) for id, read in rows]
        return super().elements(parent, kind)

    def get(self, target: Node, name: str) -> Any:
        if name in _UNIFIED:
            return node("mailbox", {"rows": self._special(name)})
        if (target.kind, name) == ("message", "source"):
            return self.root["on the server"].get(str(target["id"]))
        return super().get(target, name)

    def set(self, target: Node, name: str, value: Any) -> None:
        if (target.kind, name) == ("message", "read status"):
            sql = "UPDATE messages SET read = ? WHERE ROWID = ?"
            self._writes.append(lambda db: db.execute(sql, [value, target["id"]]))
        elif not (name == "content" and target["answers"] and not self.root["keeps reply text"]):
            super().set(target, name, value)

    def new(self, kind: str, container: Node) -> Node:
        if kind in _RECIPIENTS:
            return node(kind, {"address": "", "name": None})
        if kind == "outgoing message":
            blank = {"id": self.serial(), "sender": "", "subject": "", "content": "", "visible": False, "answers": None}
            return node(kind, blank, *(node("bcc recipient", {"address": each}) for each in self.root["always bcc"]))
        return super().new(kind, container)

    def delete(self, target: Node) -> None:
        if target.kind == "message":
            self._writes.append(partial(self._trash, id=target["id"]))
        else:
            super().delete(target)

    def do_make(self, event: Event) -> Any:
        if event.parameters["new"].name != "attachment":
            return super().do_make(event)
        message, path = self._holder(event.parameters["at"]), event.parameters["with properties"]["file name"]
        if message["content"] and not self.root["drops attachments"]:
            message.add(node("attachment", {"name": path.name, "data": path.read_bytes()}))
        return None

    def do_count(self, event: Event) -> int:
        if event.parameters["each"].name == "attachment":
            return len(self._holder(event.direct).children("attachment"))
        return super().do_count(event)

    def do_reply(self, event: Event) -> Node:
        if event.parameters["reply to all"]:
            raise unmodelled("Mail's own reply to all")
        (original,) = self.targets(event.direct)
        sql = "SELECT address, conversation_id FROM messages m JOIN addresses a ON a.ROWID = sender WHERE m.ROWID = ?"
        with store.opened(self.world.home) as db:
            address, conversation = db.execute(sql, [original["id"]]).fetchone()
        reply = self.root.add(self.new("outgoing message", self.root))
        reply["answers"] = conversation
        reply.add(node("to recipient", {"address": address}))
        return reply

    def do_send(self, event: Event) -> bool:
        (message,) = self.targets(event.direct)
        if not message.children(*_RECIPIENTS) or not self.root["can send"]:
            return False
        message.data["class"] = "sent message"
        self._writes.append(partial(self._file, message=message, where="sent"))
        return True

    def do_save(self, event: Event) -> None:
        self._writes.append(partial(self._file, message=self.targets(event.direct)[0], where="drafts mailbox"))

    def do_close(self, event: Event) -> None:
        self.do_delete(event)

    def do_check_for_new_mail(self, event: Event) -> None:
        self.root["checks"] += 1

    def _holder(self, inside: Ref) -> Node:
        return self.targets(Ref(self.app, inside.path[:2]))[0]

    def _boxes(self) -> list[tuple[int, str, str]]:
        with store.opened(self.world.home) as db:
            urls = [(row, unquote(url).split("/", 3)) for row, url in db.execute("SELECT ROWID, url FROM mailboxes")]
        return [(row, account, path) for row, (_, _, account, path) in urls]

    def _special(self, name: str, account: str | None = None) -> list[int]:
        boxes = [(row, path) for row, owner, path in self._boxes() if account in (None, owner)]
        return [row for row, path in boxes if path.rpartition("/")[2].startswith(_UNIFIED[name])]

    def _trash(self, db: sqlite3.Connection, id: int) -> None:
        old = store.file_of(db, id)
        (trash,) = self._special("trash mailbox", old.relative_to(store.FOLDER).parts[0])
        db.execute("UPDATE messages SET mailbox = ? WHERE ROWID = ?", [trash, id])
        db.execute("DELETE FROM labels WHERE message_id = ?", [id])
        with suppress(FileNotFoundError):
            store.write(self.world.home / store.file_of(db, id), (self.world.home / old).read_bytes())
            (self.world.home / old).unlink()

    def _file(self, db: sqlite3.Connection, message: Node, where: str) -> None:
        account = next(each for each in self.root.children("account") if message["sender"] in each["email addresses"])
        to, cc = (", ".join(each["address"] for each in message.children(kind)) for kind in _RECIPIENTS[:2])
        letter = store.letter(message["sender"], to, message["subject"], message["content"], cc=cc)
        for each in message.children("attachment"):
            letter.add_attachment(each["data"], "application", "octet-stream", filename=each["name"])
        (box,) = self._special(where, account["id"])
        id = store.add(db, box, letter, time.time(), read=1, conversation_id=message["answers"])
        store.write(self.world.home / store.file_of(db, id), store.emlx(letter.as_bytes()))
