"""From a path as an agent types it to one that an action may use."""

import os
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR, S_ISLNK, S_ISREG
from urllib.parse import unquote

from gateway.disk import is_there
from gateway.errors import CallError
from gateway.settings import Settings
from gateway.tools.paths.items import Destination, Item, taken
from gateway.tools.paths.names import DOCUMENT_PACKAGES, DOCUMENTS, PACKAGES, alike, ending, key, valid_name
from gateway.tools.paths.reach import MAX_LINKS, Reach, keyed, real

_FILE_URL = re.compile("file:(?://(?:localhost)?)?(?=/(?!/))", re.IGNORECASE)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_ALIAS = b"book\0\0\0\0mark\0\0\0\0"
_PROGRAM = (b"#!", b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf")
_SF_DATALESS = 0x40000000


class PathGuard:
    """Make one for each piece of work: it notes where links lead at the time that it is made."""

    def __init__(self, home: Path, settings: Settings, only: Collection[str] | None) -> None:
        """`only` holds the folders to which the agent is limited, if it is."""
        self._reach = Reach(home, settings)
        self._roots = settings.file_roots
        self._only = only
        if only is not None:
            self._reach.narrow(map(self._absolute, only))

    def existing(self, typed: str | Path) -> Item:
        """A file, folder or package to look at. Links are followed."""
        item = self._walk(self._absolute(typed))
        # Reading a file that is only in iCloud would download it.
        if not getattr(item.stat, "st_flags", 0) & _SF_DATALESS:
            _refuse_alias(item)
        return item

    def file(self, typed: str | Path) -> Item:
        if (item := self.existing(typed)).is_folder:
            raise CallError("invalid_arguments", "That is a folder or a package, not a plain file.", "Name a file.")
        return item

    def folder(self, typed: str | Path) -> Item:
        """A plain folder, to list, to put something in or to show in Finder."""
        if not (item := self.existing(typed)).is_folder:
            raise CallError("invalid_arguments", "That is a file, not a folder.", "Name a folder.")
        if ending(item.path.name) in PACKAGES | DOCUMENT_PACKAGES or (
            item.path != item.root and _is_package(item.path)
        ):
            raise self._refusal()
        return item

    def whole(self, typed: str | Path) -> Item:
        """Something to move, copy, rename or delete with all that it holds."""
        path = self._absolute(typed)
        item = self.existing(path)
        if self._reach.anchors(item.path) or (item.is_folder and self._holds_hidden(item)):
            message = "That is one of the root folders, or holds something that is out of reach."
            raise CallError("not_allowed", message, "Work on the items inside it.")
        if S_ISLNK(self._walk(path, follow_last=False).stat.st_mode):
            # Finder would act on the link's target, which is not what anyone who names a link expects.
            raise CallError("not_allowed", "That is a link.", "Name the item that it points to.")
        return item

    def document(self, typed: str | Path, endings: Collection[str] = DOCUMENTS) -> Item:
        """Something that is safe to open in an app that the action names. A file can choose its own default app."""
        item = self._walk(self._absolute(typed))
        kind = ending(item.path.name)
        if item.is_folder:
            passive = kind in DOCUMENT_PACKAGES and not _is_package(item.path)
        else:
            _refuse_alias(item)
            passive = not (item.stat.st_mode & 0o111 and (not kind or _head(item).startswith(_PROGRAM)))
        if not passive or kind not in endings:
            hint = f"It opens documents that end in: {' '.join(sorted(endings))}"
            raise CallError("not_allowed", "This action does not open programs, or that kind of item.", hint)
        return item

    def new(self, typed: str | Path, name: str | None = None) -> Destination:
        """A path at which nothing exists yet: `typed`, or `name` in the folder `typed`."""
        path = self._absolute(typed) if name is None else self._absolute(typed) / valid_name(name)
        if not (place := self._reach.locate(path)):
            raise self._refusal()
        if not place[1]:
            raise taken()
        folder = self.folder(path.parent)
        return self._free(folder, valid_name(path.name))

    def former(self, shown: str, item: Item) -> Destination:
        """The place that an item had before. Its name need not be one that an agent could choose."""
        path = self._absolute(shown)
        folder = self.folder(path.parent)
        return self._free(folder, path.name, item.path.name if folder.path == item.path.parent else None)

    def renamed(self, item: Item, name: str) -> Destination:
        """A new name for something from `whole`. It may differ from the old one in letter case alone."""
        if item.is_folder and ending(name) != ending(item.path.name) in DOCUMENT_PACKAGES:
            message = "Without its ending, that document would become a folder with its insides open."
            raise CallError("not_allowed", message, "Keep the ending.")
        if name != item.path.name and key(valid_name(name)) == key(item.path.name):
            return Destination(item.path.with_name(name), self.show(item.path.with_name(name)), item.root)
        return self.new(item.path.parent, name)

    def roots(self) -> list[Item]:
        """The roots and the agent's own folders that are within reach, without those that another one holds."""
        found = {item.path: item for item in self.visible(self._roots)}
        for name in sorted(self._only or ()):
            with suppress(CallError):
                folder = self.folder(name)
                found[folder.path] = folder
        return [item for path, item in found.items() if found.keys().isdisjoint(path.parents)]

    def unmatched(self) -> list[str]:
        """The agent's folders that do not exist or are closed, unless they hold a root, as `~` does."""
        names = []
        for name in self._only or ():
            try:
                if not self._reach.holds_root(keyed(self._absolute(name))):
                    self.existing(name)
            except CallError:
                names.append(name)
        return names

    def may_be_shared(self, place: Item | Destination) -> bool:
        """Whether others may see what is put there. macOS does not say which iCloud folders are shared."""
        folder = place.path if isinstance(place, Item) else place.path.parent
        return self._reach.is_public(folder) or folder.stat().st_dev != self._reach.home.stat().st_dev

    def walk(self, folder: Item) -> Iterator[tuple[Path, list[str] | None]]:
        """Each folder in and below this one, with its names, or None if macOS refuses them. No link is followed.

        For speed the names are unchecked: pass those that matter through `visible`.
        """
        queue = deque([folder.path])
        while queue:
            path = queue.popleft()
            try:
                with os.scandir(path) as found:
                    entries = list(found)
            except OSError:
                yield path, None
                continue
            yield path, [entry.name for entry in entries]
            inner = (path / entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
            # A name is added because a package is within reach itself, and only its insides are not.
            queue.extend(each for each in inner if not self._reach.excludes(each / "_"))

    def entries(self, folder: Item) -> Iterator[Item]:
        """What an agent may see in a folder from `folder`. A link is given as the item that it leads to."""
        for path, stat in folder.children():
            if S_ISLNK(stat.st_mode):
                yield from self.visible([path])
            elif _is_plain(stat) and not self._reach.excludes(path):
                yield Item(path, self.show(path), folder.root, stat)

    def visible(self, paths: Iterable[str | Path]) -> Iterator[Item]:
        """Of the paths that the Mac itself reported, such as search results, those that an agent may see."""
        for path in paths:
            with suppress(CallError):
                yield self._walk(self._absolute(path), respell=False)

    def show(self, path: Path) -> str:
        text, home = str(path), str(self._reach.home)
        return f"~{text.removeprefix(home)}" if f"{text}/".startswith(f"{home}/") else text

    def _free(self, folder: Item, name: str, itself: str | None = None) -> Destination:
        path = folder.path / name
        if self._reach.excludes(path) or self._reach.anchors(path):
            raise self._refusal()
        if any(each != itself for each in alike(name, os.listdir(folder.path))):  # noqa: PTH208
            raise taken()
        return Destination(path, self.show(path), folder.root)

    def _absolute(self, typed: str | Path) -> Path:
        text = str(typed).lstrip()
        if url := _FILE_URL.match(text):
            text = unquote(text[url.end() :])
        if not text or _NOT_TEXT.search(text) or len(text) > 1024:
            message = "A path must have 1 to 1,024 characters, and no NUL."
            raise CallError("invalid_arguments", message, "Give one such as ~/Documents/Report.pdf.")
        if not text.startswith("/"):
            text = f"{self._reach.home}/{text[2:] if f'{text}/'.startswith('~/') else text}"
        # `..` is settled by name: walking through a closed folder and out again would show that it exists.
        return Path(os.path.normpath("/" + text.lstrip("/")))

    def _walk(self, wanted: Path, *, follow_last: bool = True, respell: bool = True) -> Item:
        """Looks at nothing that is out of reach. Each link starts the judgement afresh, on its target."""
        for _ in range(MAX_LINKS):
            if not (place := self._reach.locate(wanted)):
                break
            root, names = place
            path, stat = root, _stat(root)
            if not S_ISDIR(stat.st_mode):
                break
            for index, name in enumerate(names, 1):
                if not S_ISDIR(stat.st_mode):
                    _refuse_alias(Item(path, "", root, stat))
                    raise _not_found()
                # A root is never taken for a package, or adding one file to it would close it.
                if index > 1 and _is_package(path):
                    raise self._refusal()
                path = path / (_on_disk(path, name) if respell else name)
                stat = _stat(path)
                if S_ISLNK(stat.st_mode) and (follow_last or index < len(names)):
                    wanted = real(path).joinpath(*names[index:])
                    break
            else:
                if not (_is_plain(stat) or S_ISLNK(stat.st_mode)):
                    raise CallError("not_allowed", "That is neither a file nor a folder.", "Name a file or folder.")
                return Item(path, self.show(path), root, stat)
        raise self._refusal()

    def _holds_hidden(self, folder: Item) -> bool:
        """Packages count, since a copy under another name would lay their insides open."""
        return _is_package(folder.path) or any(
            key(path.name).startswith(".")
            or (S_ISDIR(stat.st_mode) and _is_package(path))
            or (S_ISLNK(stat.st_mode) and not any(self.visible([path])))
            for path, stat in folder.tree()
        )

    def _refusal(self) -> CallError:
        places = ", ".join(self._roots) if self._only is None else "the folders under `limited_to` in gateway.status"
        hint = (
            f"Within reach: {places or 'nothing'}. Never within reach: dotfiles, the rest of "
            "~/Library, the insides of packages, and the gateway's and Hammerspoon's own files."
        )
        return CallError("not_allowed", "That path is out of reach.", hint)


def _not_found() -> CallError:
    return CallError("not_found", "That file or folder does not exist.", "Check each part of the path.")


def _stat(path: Path) -> os.stat_result:
    try:
        return path.lstat()
    except FileNotFoundError, NotADirectoryError:
        raise _not_found() from None


def _on_disk(folder: Path, name: str) -> str:
    names = os.listdir(folder)  # noqa: PTH208
    matches = [name] if name in names else alike(name, names)
    if len(matches) > 1:
        raise CallError("ambiguous", "Several names differ from that only in case or form.", "Give the exact name.")
    if not matches:
        raise _not_found()
    return matches[0]


def _is_plain(stat: os.stat_result) -> bool:
    return S_ISREG(stat.st_mode) or S_ISDIR(stat.st_mode)


def _is_package(folder: Path) -> bool:
    return ending(folder.name) in PACKAGES or os.path.lexists(f"{folder}/Contents/Info.plist")


def _head(item: Item) -> bytes:
    with item.open() as file:
        return file.read(len(_ALIAS))


def _refuse_alias(item: Item) -> None:
    """Apps follow an alias wherever it leads. The older kind is an empty file with a resource fork."""
    if not S_ISREG(item.stat.st_mode):
        return
    fork = item.path / "..namedfork" / "rsrc"
    if _head(item) == _ALIAS or (not item.stat.st_size and is_there(fork) and fork.stat().st_size):
        raise CallError("not_allowed", "That is a Finder alias.", "Name the item that it points to.")
