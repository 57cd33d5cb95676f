"""Describing files, and finding the ones that Finder's answers name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from stat import S_ISDIR

from gateway import clock
from gateway.errors import CallError
from gateway.tools.paths import Destination, Item, PathGuard, ending
from gateway.tools.paths.names import DOCUMENT_PACKAGES, PACKAGES
from gateway.workers.applescript import Ref


def kind(item: Item) -> str:
    if not item.is_folder:
        return "file"
    return "package" if ending(item.path.name) in PACKAGES | DOCUMENT_PACKAGES else "folder"


def describe(item: Item) -> dict[str, object]:
    return {
        "path": item.shown,
        "name": item.path.name,
        "kind": kind(item),
        "size": None if item.is_folder else item.stat.st_size,
        "modified": clock.iso(item.stat.st_mtime),
    }


def extent(item: Item) -> tuple[int, int]:
    """How many items a folder holds at any depth, and the bytes of a file or of all those items."""
    if not item.is_folder:
        return 0, item.stat.st_size
    stats = [stat for _, stat in item.tree()]
    return len(stats), sum(stat.st_size for stat in stats if not S_ISDIR(stat.st_mode))


def facts(item: Item) -> dict[str, str]:
    count, size = extent(item)
    holds = f"Items inside: {count:,}. Bytes: {size:,}." if item.is_folder else f"Bytes: {size:,}."
    return {kind(item).capitalize(): item.shown, "Size": holds}


def unchanged(guard: PathGuard, shown: str, mark: str) -> Item:
    """The item that an agent left at a path, for an undo."""
    with _as_conflict():
        item = guard.whole(shown)
    if item.shown != shown or item.mark() != mark:
        raise changed_since()
    return item


def former_place(guard: PathGuard, shown: str, item: Item) -> Destination:
    with _as_conflict():
        to = guard.former(shown, item)
    if to.shown != shown:
        raise changed_since()
    return to


def changed_since() -> CallError:
    return CallError("conflict", "The item or its folder has been changed, moved or removed since.", "Undo it by hand.")


@contextmanager
def _as_conflict() -> Iterator[None]:
    try:
        yield
    except CallError as error:
        if error.code == "conflict":
            raise CallError("conflict", "Something else has taken its place since.", "Move that away first.") from None
        raise error if error.code == "not_allowed" else changed_since() from None


def located(home: Path, ref: object) -> Path | None:
    """The path of `document file "a" of folder "b" of startup disk`. Asking Finder would cost an event each."""
    if not isinstance(ref, Ref):
        return None
    match ref.path:
        case [("prop", start), *steps]:
            starts = {"startup disk": Path("/"), "home": home, "desktop": home / "Desktop", "trash": home / ".Trash"}
            base = starts.get(start)
        case [("every", "disk"), *_]:
            base, steps = Path("/Volumes"), list(ref.path)
        case _:
            return None
    if base is None or any(form not in ("every", "name") for form, _ in steps):
        return None
    # Finder shows a colon in a name as a slash.
    return base.joinpath(*(name.replace("/", ":") for form, name in steps if form == "name"))
