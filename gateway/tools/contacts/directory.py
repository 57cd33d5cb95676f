"""Names for phone numbers and addresses, for other apps' actions.

It reads the stores of Contacts, so that reading a message neither opens that app nor waits for it.
"""

import sqlite3
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from gateway.disk import is_there
from gateway.errors import CallError
from gateway.tools.call import Call
from gateway.tools.contacts.handles import bare, bucket, same
from gateway.tools.lists import fold, pick

FOLDER = Path("Library/Application Support/AddressBook")
STORE = "AddressBook-v22.abcddb"

_HANDLES = """
SELECT ZUNIQUEID, ZFIRSTNAME, ZMIDDLENAME, ZLASTNAME, ZNICKNAME, ZORGANIZATION, handle FROM (
    SELECT ZOWNER, 0 AS kind, ZORDERINGINDEX, ZFULLNUMBER AS handle FROM ZABCDPHONENUMBER
    UNION ALL SELECT ZOWNER, 1, ZORDERINGINDEX, ZADDRESS FROM ZABCDEMAILADDRESS
) JOIN ZABCDRECORD ON Z_PK = ZOWNER WHERE handle IS NOT NULL ORDER BY ZOWNER, kind, ZORDERINGINDEX
"""


@dataclass(slots=True)
class _Card:
    id: str
    name: str
    handles: list[str] = field(default_factory=list)


class _Book:
    def __init__(self, rows: list[sqlite3.Row]) -> None:
        cards: dict[str, _Card] = {}
        self.owners: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for id, first, middle, last, nickname, organization, written in rows:
            name = " ".join(filter(None, (first, middle, last))) or nickname or organization
            if name and (handle := bare(written)):
                cards.setdefault(id, _Card(id, name)).handles.append(handle)
                self.owners[bucket(handle)].append((handle, name))
        # A person who is in two accounts has a card in each.
        self.cards = list({(fold(card.name), frozenset(card.handles)): card for card in cards.values()}.values())


class Directory:
    def __init__(self, call: Call, book: _Book, problem: CallError | None = None) -> None:
        self._call = call
        self._book = book
        self.problem = problem
        """Why Contacts could not be read, in which case no handle has a name."""

    def name_for(self, handle: str) -> str | None:
        """None for a stranger. A handle that several people share has all their names."""
        wanted = bare(handle)
        names = {name for known, name in self._book.owners.get(bucket(wanted), ()) if same(known, wanted)}
        return " or ".join(sorted(names)) or None

    def handles_for(self, name: str) -> list[str]:
        """The `bare` numbers, then addresses, of the one person meant, or none. Several people are `ambiguous`."""
        if self.problem:
            raise self.problem
        try:
            card = pick(self._call, "contact", name, self._book.cards, lambda card: card.name, lambda card: card.id)
        except CallError as error:
            if error.code == "not_found":
                return []
            raise
        return list(card.handles)


def same_handle(one: str, other: str) -> bool:
    """Contacts often holds a number without the country that Messages gives it, so `==` is not enough."""
    return same(bare(one), bare(other))


_latest: dict[object, _Book] = {}


async def directory(call: Call) -> Directory:
    """It reads the stores again only after they change. It does not fail: see `Directory.problem`."""
    try:
        stores, version = await call.files(lambda: _stores(call.mac.home / FOLDER), deadline=5)
        if (book := _latest.get(version)) is None:
            rows: list[sqlite3.Row] = []
            for store in stores:
                rows += await call.query(store, lambda db: db.execute(_HANDLES).fetchall(), deadline=5)
            book = await call.files(lambda: _Book(rows))
            _latest.clear()
            _latest[version] = book
    except CallError as error:
        problem = CallError("unavailable" if error.code == "outcome_unknown" else error.code, error.message, error.hint)
        return Directory(call, _Book([]), problem)
    return Directory(call, book)


def _stores(folder: Path) -> tuple[list[Path], object]:
    """Each account has a store of its own. The one at the top holds only what is on this Mac."""
    places = [folder]
    if folder / "Sources" in folder.iterdir():
        places += sorted((folder / "Sources").iterdir())
    stores = [place / STORE for place in places if is_there(place / STORE)]
    version = []
    for path in (store.with_name(STORE + suffix) for store in stores for suffix in ("", "-wal")):
        with suppress(FileNotFoundError):
            status = path.stat()
            version.append((path, status.st_ino, status.st_size, status.st_mtime_ns))
    return stores, tuple(version)
