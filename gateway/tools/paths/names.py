"""File names, as a Mac volume compares them and as macOS reads their endings."""

import re
import unicodedata
from collections.abc import Iterable

from gateway.errors import CallError


def _endings(words: str) -> frozenset[str]:
    return frozenset(f".{word}" for word in words.split())


DOCUMENT_PACKAGES = _endings("pages numbers key rtfd")
PACKAGES = _endings(
    "app appex xpc bundle framework plugin kext prefpane saver qlgenerator mdimporter service action workflow scptd "
    "spoon mpkg photoslibrary photolibrary migratedphotolibrary aplibrary migratedaplibrary musiclibrary tvlibrary "
    "imovielibrary theater fcpbundle lrdata lrlibrary abbu icbu sparsebundle backupbundle"
)
TEXTS = _endings("txt text md markdown log csv tsv json")
IMAGES = _endings("png jpg jpeg gif heic heif tif tiff bmp webp")
MOVIES = _endings("mp4 m4v mov")
_OTHERS = _endings("rtf pdf doc docx odt xls xlsx ppt pptx mp3 m4a wav aiff")
DOCUMENTS = DOCUMENT_PACKAGES | TEXTS | IMAGES | MOVIES | _OTHERS
"""Kinds of file that apps show and do not run. A list of the dangerous kinds could never be complete."""

FINDER_FILES = (".DS_Store", ".localized")

_UNFIT = re.compile("[/:\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# HFS+ passes over these marks. macOS puts a narrow space in screenshots' names, where people type a plain one.
_ALIKE = dict.fromkeys([*range(0x200C, 0x2010), *range(0x202A, 0x202F), *range(0x206A, 0x2070), 0xFEFF], "") | {
    0x00A0: " ",
    0x202F: " ",
}


def key(name: str) -> str:
    """Equal for any two names that a Mac volume could take for the same."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name.translate(_ALIKE)).casefold())


def ending(name: str) -> str:
    _, dot, last = key(name).rpartition(".")
    return dot + last if dot else ""


def alike(name: str, names: Iterable[str]) -> list[str]:
    wanted = key(name)
    return [each for each in names if key(each) == wanted]


def valid_name(name: str) -> str:
    """A name for a new file or folder."""
    if not key(name).strip():
        fault = "is empty"
    elif _UNFIT.search(name):
        fault = "holds a slash, a colon or a control character"
    elif key(name).startswith("."):
        fault = "starts with a dot"
    elif len(name.encode()) > 255:
        fault = "is longer than 255 bytes"
    elif ending(name) in PACKAGES:
        fault = f"ends in {ending(name)}, which marks an app or a library"
    else:
        return name
    raise CallError("invalid_arguments", f"The new name {fault}.", "Choose another name.")
