"""Lists and reminders, from the stores: one for each account."""

import sqlite3
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from uuid import UUID

from gateway import clock
from gateway.errors import CallError
from gateway.tools import dates
from gateway.tools.call import Call
from gateway.tools.containers import Container, choose, reachable
from gateway.tools.lists import exactly_one, pick
from gateway.tools.words import comparable
from gateway.workers import databases
from gateway.workers.applescript import Ref, application
from gateway.workers.epoch import from_apple

STORES = Path("Library/Group Containers/group.com.apple.reminders/Container_v1/Stores")
REMINDERS = application("Reminders", "com.apple.reminders")
SCHEME = "x-apple-reminder://"

_LISTS = """
SELECT l.Z_PK, l.ZIDENTIFIER, l.ZNAME, coalesce(a.ZNAME, ''), l.ZSHARINGSTATUS
FROM ZREMCDBASELIST l LEFT JOIN ZREMCDOBJECT a ON a.Z_PK = l.ZACCOUNT
WHERE l.ZMARKEDFORDELETION IS NOT 1 AND l.ZNAME IS NOT NULL AND ZISGROUP IS NOT 1 AND ZSMARTLISTTYPE IS NULL
    AND a.ZINACTIVE IS NOT 1 ORDER BY l.Z_PK
"""
# Without a zone, the due date is a clock time stored as if it were UTC, and the display date is the true moment.
_REMINDERS = """
SELECT r.ZIDENTIFIER AS id, r.ZLIST AS list, r.ZTITLE AS text, r.ZNOTES AS notes, r.ZCOMPLETED AS completed,
    r.ZCOMPLETIONDATE AS done, r.ZPRIORITY AS priority, r.ZFLAGGED AS flagged, r.ZALLDAY AS all_day,
    iif(r.ZALLDAY OR r.ZTIMEZONE IS NOT NULL OR r.ZDUEDATE IS NULL,
        r.ZDUEDATE, coalesce(r.ZDISPLAYDATEDATE, r.ZDUEDATE)) AS due,
    (SELECT ZIDENTIFIER FROM ZREMCDREMINDER WHERE Z_PK = r.ZPARENTREMINDER) AS parent,
    r.Z_PK IN (SELECT ZREMINDER4 FROM ZREMCDOBJECT WHERE ZFREQUENCY IS NOT NULL AND ZMARKEDFORDELETION IS NOT 1)
        AS repeats
FROM ZREMCDREMINDER r WHERE r.ZMARKEDFORDELETION IS NOT 1 AND {} ORDER BY r.Z_PK
"""


@dataclass(frozen=True, slots=True)
class List(Container):
    store: Path
    key: int


class Reminder:
    def __init__(self, row: sqlite3.Row, list_: List) -> None:
        self.row = row
        self.list = list_
        self.text: str = row["text"] or ""
        self.notes: str = row["notes"] or ""
        self.completed = bool(row["completed"])
        self.priority: int = row["priority"] or 0

    @property
    def id(self) -> str:
        return _identifier(self.row["id"])

    @property
    def ref(self) -> Ref:
        return REMINDERS.every("reminder").by_id(SCHEME + self.id)

    @property
    def due_day(self) -> date | None:
        """Of a reminder without a time, which the store has at midnight in UTC."""
        if self.row["due"] is None or not self.row["all_day"]:
            return None
        return datetime.fromtimestamp(from_apple(self.row["due"]), UTC).date()

    @property
    def due_from(self) -> float | None:
        if day := self.due_day:
            return dates.start_of(day).timestamp()
        return None if self.row["due"] is None else from_apple(self.row["due"])

    @property
    def due(self) -> str | None:
        return None if self.due_from is None else str(self.due_day or clock.iso(self.due_from))

    def shown(self) -> dict[str, object]:
        row = self.row
        details = {
            "due": self.due,
            "notes": self.notes,
            "priority": self.priority,
            "flagged": bool(row["flagged"]),
            "repeats": bool(row["repeats"]),
            "parent": row["parent"] and _identifier(row["parent"]),
            "completed_at": self.completed and row["done"] and clock.iso(from_apple(row["done"])),
        }
        basics = {"id": self.id, "text": self.text, "list": self.list.name, "completed": self.completed}
        return basics | {name: value for name, value in details.items() if value}


class Library:
    """The lists, as they were when `load` read them: all within the agent's limit, or the one that is named."""

    def __init__(self, call: Call, lists: list[List]) -> None:
        self._call = call
        self.lists = lists

    @classmethod
    async def load(cls, call: Call, list_name: str | None = None) -> Library:
        """A list is named by id, name or `account/name`."""
        lists = []
        for store in await call.files(lambda: databases.matching(call.mac.home / STORES, "Data-*.sqlite")):
            lists += await call.query(store, partial(_lists, store))
        lists = reachable(call, "reminder_list", lists)
        return cls(call, lists if list_name is None else [choose(call, "list", list_name, lists)])

    async def reminders(self, where: str = "1", *values: object) -> list[Reminder]:
        def read(lists: dict[int, List], db: sqlite3.Connection) -> list[Reminder]:
            rows = db.execute(_REMINDERS.format(where), values)
            return [Reminder(row, lists[row["list"]]) for row in rows if row["list"] in lists]

        found = []
        for store in dict.fromkeys(each.store for each in self.lists):
            found += await self._call.query(store, partial(read, {e.key: e for e in self.lists if e.store == store}))
        return found

    async def with_id(self, id: str) -> Reminder | None:
        try:
            stored = UUID(id.removeprefix(SCHEME)).bytes
        except ValueError:
            return None
        return next(iter(await self.reminders("r.ZIDENTIFIER = ?", stored)), None)

    async def resolve(self, text: str | None, id: str | None, *, completed: bool = False) -> Reminder:
        """Text means an open reminder, or a `completed` one. Only its whole text can mean one of the other kind."""
        wanted = exactly_one(text=text, id=id)
        if text is None:
            if found := await self.with_id(wanted):
                return found
            raise CallError("not_found", "No reminder has that id.", "It may have been deleted. List them again.")
        everything, key = await self.reminders(), comparable(text)
        exact = [each for each in everything if comparable(each.text) == key]
        likely = [each for each in exact or everything if each.completed == completed] or exact
        return pick(self._call, "reminder", text, likely, lambda each: each.text, lambda each: each.id)


def _lists(store: Path, db: sqlite3.Connection) -> list[List]:
    # macOS leaves this one file in an older layout when it is not in use.
    unused = "SELECT 1 FROM sqlite_master WHERE name = 'ZREMCDBASELIST'"
    if store.name == "Data-local.sqlite" and not db.execute(unused).fetchone():
        return []
    rows = db.execute(_LISTS)
    return [List(_identifier(id), name, account, bool(shared), store, key) for key, id, name, account, shared in rows]


def _identifier(stored: bytes) -> str:
    return str(UUID(bytes=stored)).upper()
