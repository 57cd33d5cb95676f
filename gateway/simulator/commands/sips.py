"""sips(1), by Pillow. HEIC is modelled only where pillow-heif is installed."""

from pathlib import Path

from PIL import Image, UnidentifiedImageError

from gateway.simulator.commands import NotModelled
from gateway.simulator.world import World


def run(world: World, arguments: list[str]) -> str:
    match arguments:
        case ["-g", "format", "-g", "pixelWidth", "-g", "pixelHeight", source]:
            try:
                image = _open(source)
            except UnidentifiedImageError:
                return f"{source}\n  format: <nil>\n  pixelWidth: <nil>\n  pixelHeight: <nil>\n"
            kind = str(image.format).lower().replace("heif", "heic")
            return f"{source}\n  format: {kind}\n  pixelWidth: {image.width}\n  pixelHeight: {image.height}\n"
        case ["-s", "format", "jpeg", "-s", "formatOptions", quality, "-Z", side, source, "--out", out]:
            image = _open(source)
            scale = int(side) / max(image.size)
            size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
            try:
                image.convert("RGB").resize(size).save(out, "JPEG", quality=int(quality))
            except OSError:
                return f"{source}\n"
            return f"{source}\n  {out}\n"
    raise NotModelled


def _open(source: str) -> Image.Image:
    if Path(source).suffix.lower() in (".heic", ".heif"):
        try:
            from pillow_heif import register_heif_opener
        except ImportError:
            raise NotModelled from None
        register_heif_opener()
    return Image.open(source)
