"""An image file as a `Picture` that any client can take: PNG or JPEG, scaled, and under 700 kB once encoded."""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from gateway.errors import CallError
from gateway.tools.call import Call
from gateway.tools.plan import Picture
from gateway.workers.commands import Flag

MAX_BYTES = 500_000
MAX_PIXELS = 250_000_000

_SIPS = "/usr/bin/sips"
_ATTEMPTS = ((1568, 75), (1280, 55), (800, 50), (400, 40))
"""The longest side and the JPEG quality, tried in turn until the picture fits."""
_PROPERTY = re.compile(r"^ +(\w+): (\w+)$", re.MULTILINE)


@asynccontextmanager
async def scratch(call: Call) -> AsyncIterator[Path]:
    """A private folder for an app or a command to write in, removed afterwards."""
    folder = TemporaryDirectory(prefix="mac-gateway-", ignore_cleanup_errors=True)
    try:
        yield Path(folder.name)
    finally:
        await call.files(folder.cleanup)


async def picture(call: Call, source: Path, details: Mapping[str, object]) -> Picture:
    """`source` is a file in a `scratch` folder, of any kind that macOS reads, HEIC included. It is never enlarged.

    The result's `width` and `height` are those of the picture, and `original_width` and `original_height` the file's.
    """
    kind, width, height = await _measure(call, source)
    if width * height > MAX_PIXELS:
        raise CallError("not_allowed", f"That picture has over {MAX_PIXELS:,} pixels.", "Use a smaller one.")
    longest = max(width, height)

    def result(data: bytes, kind: str, side: int) -> Picture:
        sizes = {"width": max(1, round(width * side / longest)), "height": max(1, round(height * side / longest))}
        return Picture(data, f"image/{kind}", {**details, **sizes, "original_width": width, "original_height": height})

    if kind in ("png", "jpeg") and longest <= _ATTEMPTS[0][0] and (data := await call.files(lambda: _small(source))):
        return result(data, kind, longest)
    async with scratch(call) as folder:
        scaled = folder / "scaled.jpg"
        for limit, quality in _ATTEMPTS:
            side = min(limit, longest)
            options = (Flag("-s"), "format", "jpeg", Flag("-s"), "formatOptions", quality, Flag("-Z"), side)
            (await call.command(_SIPS, *options, source, Flag("--out"), scaled, deadline=30)).check()
            # sips can pass over a file that it cannot convert, and still exit with 0.
            if not await call.files(scaled.exists):
                raise _unreadable()
            if data := await call.files(lambda: _small(scaled)):
                return result(data, "jpeg", side)
    raise CallError("failed", "The picture could not be made small enough to send.", "Use another one.")


async def _measure(call: Call, source: Path) -> tuple[str, int, int]:
    asked = (Flag("-g"), "format", Flag("-g"), "pixelWidth", Flag("-g"), "pixelHeight")
    output = await call.command(_SIPS, *asked, source)
    found = dict(_PROPERTY.findall(output.stdout.decode(errors="replace")))
    try:
        return found["format"], int(found["pixelWidth"]), int(found["pixelHeight"])
    except KeyError, ValueError:
        raise _unreadable() from None


def _small(path: Path) -> bytes | None:
    return path.read_bytes() if path.stat().st_size <= MAX_BYTES else None


def _unreadable() -> CallError:
    return CallError("failed", "macOS cannot read that file as a picture.", "It may be damaged, or of another kind.")
