"""In the child: running AppleScript source."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

from gateway.workers.applescript.failures import Refusal

MAX_OUTPUT = 200_000


def run(source: str, program: str = "/usr/bin/osascript") -> dict[str, Any]:
    """The source goes on standard input, where it cannot become an option and `ps` does not show it."""
    pipe = subprocess.PIPE
    with (
        subprocess.Popen([program, "-l", "AppleScript", "-"], stdin=pipe, stdout=pipe, stderr=pipe) as process,
        ThreadPoolExecutor(2) as pool,
    ):
        assert process.stdin
        assert process.stdout
        assert process.stderr
        output, complaint = pool.submit(_start_of, process.stdout), pool.submit(_end_of, process.stderr)
        with process.stdin:
            process.stdin.write(source.encode())
    if process.returncode:
        text = complaint.result().decode(errors="replace").strip()
        number = re.search(r"\((-?\d{1,10})\)$", text)
        raise Refusal(int(number[1]) if number else process.returncode, text)
    data = output.result().removesuffix(b"\n")
    return {"output": data[:MAX_OUTPUT].decode(errors="replace"), "truncated": len(data) > MAX_OUTPUT}


def _start_of(stream: IO[bytes]) -> bytes:
    start = stream.read(MAX_OUTPUT + 2)
    _end_of(stream)
    return start


def _end_of(stream: IO[bytes]) -> bytes:
    end = b""
    while chunk := stream.read(65536):
        end = (end + chunk)[-1000:]
    return end
