"""Finding albums and photos. Each property costs one event, however many items there are."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from gateway import clock
from gateway.tools.call import Call
from gateway.tools.lists import page, pick
from gateway.tools.waiting import unconfirmed
from gateway.workers.applescript import Ref, application, its

PHOTOS = application("Photos", "com.apple.Photos")
SECONDS = 120
"""Photos takes long to answer for a large library, and to fetch an original from iCloud."""

Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Album:
    id: str
    name: str
    ref: Ref


async def albums(call: Call) -> list[Album]:
    """Photos lists only the top level, so each level of folders is asked in turn."""
    found: dict[str, Album] = {}
    level = PHOTOS
    while True:
        for row in _flat(await call.send(level.every("album").read("name", ref=its), deadline=SECONDS)):
            found[row["id"]] = Album(row["id"], row["name"], row["ref"])
        level = level.every("folder")
        if not any(_flat(await call.send(level.get("id")))):
            return list(found.values())


async def album(call: Call, wanted: str) -> Album:
    return pick(call, "album", wanted, await albums(call), lambda each: each.name, lambda each: each.id)


async def items(call: Call, holder: Ref, *more: str) -> list[Row]:
    event = holder.every("media item").read("filename", "name", "date", "favorite", *more)
    rows: list[Row] = await call.send(event, deadline=SECONDS)
    return rows


async def item(call: Call, wanted: str) -> Row:
    """The `id`, `filename` and `date` of the one item with this id or file name."""
    every = PHOTOS.every("media item")
    if await call.send(every.by_id(wanted).exists()):
        row: Row = await call.send(every.by_id(wanted).read("id", "filename", "date"))
        return row
    rows: list[Row] = await call.send(every.read("filename", "date"), deadline=SECONDS)
    return pick(call, "photo", wanted, rows, lambda row: row["filename"] or "", lambda row: row["id"])


async def exported(call: Call, id: str, folder: Path) -> Path:
    """Has Photos write an item as edited, since the original would show what was cropped or painted out."""
    await call.send(PHOTOS.do("export", [PHOTOS.every("media item").by_id(id)], to=folder), deadline=SECONDS)
    files = await call.files(lambda: [path for path in folder.iterdir() if not path.name.startswith(".")])
    if len(files) != 1:
        raise unconfirmed("Photos", "export the item")
    return files[0]


def newest_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (row["date"] is not None, row["date"], row["id"]), reverse=True)


def listed(rows: list[Row], limit: int, cursor: str | None) -> object:
    return page(rows, limit, cursor, lambda row: brief(row) | {"title": row["name"], "favorite": row["favorite"]})


def brief(row: Row) -> Row:
    taken: datetime | None = row["date"]
    return {"id": row["id"], "filename": row["filename"], "date": taken and clock.iso(taken)}


def _flat(nested: Any) -> Iterator[Any]:
    if isinstance(nested, list):
        for each in nested:
            yield from _flat(each)
    else:
        yield nested
