"""A few files in the default roots."""

import shutil
import struct
import zlib

from gateway.settings import FILE_ROOTS, ICLOUD_DRIVE
from gateway.simulator.world import World


def png(width: int, height: int) -> bytes:
    """A plain blue picture."""
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    pixels = zlib.compress((b"\0" + b"\x3b\x82\xf6" * width) * height)
    chunks = (b"IHDR" + header, b"IDAT" + pixels, b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def pdf() -> bytes:
    """One page that says "Sample report"."""
    text = "BT /F1 24 Tf 72 720 Td (Sample report) Tj ET"
    objects = (
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources <</Font <</F1 5 0 R>> >> >>",
        f"<< /Length {len(text)} >>\nstream\n{text}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    )
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n".encode()


FILES = {
    "~/Desktop/Sample to-do.txt": b"Water the sample plants\nReturn the sample books\n",
    "~/Documents/Sample notes.txt": b"These are sample notes on a simulated Mac.\n",
    "~/Documents/Sample report.pdf": pdf(),
    "~/Documents/Sample project/Plan.md": b"# Sample plan\n\n1. Draft the sample budget.\n2. Review it.\n",
    "~/Documents/Sample letter.pages": b"A stand-in for a Pages document.\n",
    "~/Documents/Sample costs.numbers": b"A stand-in for a Numbers document.\n",
    "~/Documents/Sample talk.key": b"A stand-in for a Keynote document.\n",
    "~/Downloads/Sample budget.csv": b"item,cost\nSample pens,4\nSample paper,6\n",
    "~/Pictures/Sample picture.png": png(64, 48),
    f"{ICLOUD_DRIVE}/Sample list.txt": b"A sample file in iCloud Drive.\n",
}


def fill(world: World) -> None:
    """Empties the roots first, but only in a folder that it has filled before: never someone's real home."""
    filled_before = world.path("files").exists()
    for name in FILE_ROOTS:
        root = world.home / name[2:]
        if filled_before and root.is_symlink():
            root.unlink()
        elif filled_before and root.exists():
            shutil.rmtree(root)
        root.mkdir(parents=True, exist_ok=True)
    for name, content in FILES.items():
        path = world.home / name[2:]
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    if not filled_before:
        world.write("files", list(FILES))
