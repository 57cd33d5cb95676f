"""What every part of the installation shares: announcing a change, writing a file, running a program, asking."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gateway.disk import is_there
from gateway.errors import OwnerError
from gateway.text import for_terminal

PACKAGE = Path(__file__).parents[1]
DEPLOY = PACKAGE / "deploy" if (PACKAGE / "deploy").is_dir() else PACKAGE.parent / "deploy"
"""Inside the package when that came from a wheel, and beside it in a checkout."""


@dataclass
class Steps:
    dry: bool = False
    taken: int = 0

    def take(self, change: str) -> bool:
        """Announces a change, and says whether to make it."""
        self.taken += 1
        print(f"  {'Would' if self.dry else 'Now:'} {for_terminal(change)}", flush=True)
        return not self.dry

    def write(self, path: Path, content: bytes) -> bool:
        """Says whether the file differed."""
        if path.is_file() and path.read_bytes() == content:
            return False
        if self.take(f"write {path}"):
            replace(path, content)
        return True

    def remove(self, path: Path) -> None:
        if os.path.lexists(path) and self.take(f"remove {path}"):
            remove(path)


def replace(path: Path, content: bytes) -> None:
    """All or nothing. A link stays a link, and the file keeps its mode. A new file is private."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".mac-gateway-") as folder:
        draft = Path(folder, target.name)
        draft.write_bytes(content)
        draft.chmod(target.stat().st_mode if is_there(target) else 0o600)
        draft.replace(target)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def files_in(folder: Path) -> dict[Path, bytes]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in paths if path.name != ".DS_Store"}


@contextmanager
def naming_file_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OwnerError(f"{error}. Mend that, and run the command again.") from None


def run(*argv: str | Path, check: bool = True, shown: bool = False, seconds: float = 120) -> str | None:
    """A program's output, or None if it failed and that is not `check`ed. If `shown`, the owner sees the output."""
    command, pipe = shlex.join(map(str, argv)), None if shown else subprocess.PIPE
    # Without a terminal, Tailscale's app would open its window instead of acting as a command.
    environment = os.environ | {"TAILSCALE_BE_CLI": "1"}
    try:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, env=environment, timeout=seconds, errors="replace"
        )
    except subprocess.TimeoutExpired:
        raise OwnerError(f"`{command}` did not finish in {seconds:g} seconds.") from None
    if done.returncode and check:
        raise OwnerError(f"`{command}` failed. {(done.stderr or done.stdout or '').strip()[-1500:]}".strip())
    return None if done.returncode else done.stdout or ""


def wait_for(condition: Callable[[], object], seconds: float) -> bool:
    until = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > until:
            return False
        time.sleep(0.1)
    return True


def interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def ask(question: str) -> str | None:
    """The owner's answer, or None where nobody is there to give one."""
    try:
        return input(f"  {question} ").strip() if interactive() else None
    except EOFError:
        return None


def agrees(question: str, default: bool = True) -> bool:
    """Without a terminal, the answer is no."""
    answer = ask(f"{question} {'[Y/n]' if default else '[y/N]'}")
    return answer is not None and (answer.lower() in ("y", "yes") or (default and not answer))
